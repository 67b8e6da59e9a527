#include <wavelets/transforms/layout.hpp>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace weft::wavelets {

Index volume(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

Layout::Layout(Shape shape, std::vector<int> axes, FilterBank bank, Mode mode,
               std::optional<int> levels)
    : shape_(std::move(shape)),
      axes_as_given_(std::move(axes)),
      bank_(std::move(bank)),
      mode_(mode) {
  const double samples = std::accumulate(shape_.begin(), shape_.end(), 1.0, std::multiplies());
  if (shape_.empty() || shape_.size() > WEFT_MAX_DIMS || samples < 1 || samples > 0x1p50) {
    throw InputError(concat("an array of shape (", join(shape_), ") cannot be transformed"));
  }
  check_axes();
  levels_ = levels.value_or(default_levels());
  const int most = most_levels();
  if (levels_ < 0 || levels_ > most) {
    throw InputError(concat("an axis of ", shortest(), " samples has at most ", most,
                            " levels, not ", levels_, "; lower --levels, or choose other --axes"));
  }
  packed_shape_ = shape_of(levels_, 0);
  add_band(levels_, 0);
  for (int level = levels_; level > 0; --level) {
    for (int key = 1; key < keys(); ++key) add_band(level, key);
    for (const int axis : axes_) packed_shape_[axis] += bands_.back().shape[axis];
  }
}

void Layout::check_axes() {
  const int ndim = static_cast<int>(shape_.size());
  for (int& axis : axes_as_given_) {
    if (axis < -ndim || axis >= ndim) {
      throw InputError(concat("an array of ", join(shape_, "x"), " has no axis ", axis,
                              "; --axes count from 0"));
    }
    if (axis < 0) axis += ndim;
  }
  axes_ = axes_as_given_;
  std::ranges::sort(axes_);
  if (std::ranges::adjacent_find(axes_) != axes_.end()) throw InputError("--axes names one twice");
  if (axes_.empty() || rank() > max_axes) {
    throw InputError(concat("a transform runs along 1 to ", max_axes, " axes, not ", rank(),
                            "; choose among those of ", join(shape_, "x"), " with --axes"));
  }
}

void Layout::add_band(int level, int key) {
  Band band{"", shape_of(level, key), Shape(shape_.size())};
  for (const int axis : axes_as_given_) {
    const bool high =
        is_high(key, static_cast<int>(std::ranges::find(axes_, axis) - axes_.begin()));
    band.name += high ? 'd' : 'a';
    if (high) band.corner[axis] = packed_shape_[axis];
  }
  band.name += '_' + std::to_string(level);
  bands_.push_back(std::move(band));
}

Index Layout::shortest() const {
  return shape_[std::ranges::min(axes_, {}, [&](int axis) { return shape_[axis]; })];
}

int Layout::most_levels() const {
  return static_cast<int>(std::bit_width<std::uint64_t>(shortest() - 1));
}

int Layout::default_levels() const {
  return greater(
      static_cast<int>(std::bit_width<std::uint64_t>(shortest() / (bank_.length() - 1))) - 1, 0);
}

Axis Layout::axis(int level, int a) const {
  const Index samples = level > 1 ? axis(level - 1, a).lows : shape_[axes_[a]];
  return Axis::over(samples, bank_.length(), mode_, bank_.is_integer());
}

Shape Layout::shape_of(int level, int key) const {
  Shape shape = shape_;
  for (int a = 0; a < rank() && level > 0; ++a)
    shape[axes_[a]] = axis(level, a).count(is_high(key, a));
  return shape;
}

Bands Layout::unpack(const Tensor& packed) const {
  Bands views;
  for (const Band& band : bands_) {
    Tensor& view = views.emplace_back(packed);
    for (const int axis : axes_) view = view.slice(axis, band.corner[axis], band.shape[axis]);
  }
  return views;
}

std::vector<Tensor> Layout::gaps(const Tensor& packed) const {
  std::vector<Tensor> gaps;
  for (int level = 1; level < levels_; ++level) {
    // Along its low-pass axes, a band's slot is as long as all the coarser levels together.
    const Shape& coarser = bands_[index_of(level, keys() - 1)].corner;
    for (int key = 1; key < keys(); ++key) {
      const Band& band = bands_[index_of(level, key)];
      Tensor slot = packed;
      for (const int axis : axes_) {
        slot = slot.slice(axis, band.corner[axis],
                          band.corner[axis] > 0 ? band.shape[axis] : coarser[axis]);
      }
      for (const int axis : axes_) {
        const Index spare = slot.shape(axis) - band.shape[axis];
        if (spare > 0) gaps.push_back(slot.slice(axis, band.shape[axis], spare));
      }
    }
  }
  return gaps;
}

std::vector<Index> memory_key(const Layout& layout, weft_dtype dtype,
                              const std::vector<Tensor>& inputs, std::vector<Index> more) {
  std::vector<Index> key = std::move(more);
  key.insert(key.end(), {dtype.code, dtype.bits, layout.levels(), static_cast<Index>(layout.mode()),
                         layout.bank().length(), layout.rank()});
  for (const int axis : layout.axes()) key.push_back(axis);
  for (const Index side : layout.shape()) key.push_back(side);
  for (const Tensor& input : inputs) {
    key.insert(key.end(), {input.dtype().code, input.dtype().bits, input.is_on_device()});
    for (int axis = 0; axis < input.ndim(); ++axis) key.push_back(input.stride(axis));
  }
  return key;
}

}  // namespace weft::wavelets
