#include <wavelets/transforms/layout.hpp>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace weft::wavelets {

Index volume(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies());
}

void require_countable(double coefficients) {
  if (coefficients <= 0x1p54) return;
  throw InputError(
      "the bands would not fit in any memory; use a shorter --wavelet, or fewer --axes or "
      "--levels");
}

Layout::Layout(Shape shape, std::vector<int> axes, std::vector<FilterBank> banks,
               std::vector<Mode> modes, std::optional<int> levels)
    : shape_(std::move(shape)),
      axes_as_given_(std::move(axes)),
      banks_(std::move(banks)),
      modes_(std::move(modes)) {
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
  require_countable(
      std::accumulate(packed_shape_.begin(), packed_shape_.end(), 1.0, std::multiplies()));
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
  for (const auto& [flag, count] :
       {std::pair{"--wavelets", std::ssize(banks_)}, {"--modes", std::ssize(modes_)}}) {
    if (count == 1 || count == rank()) continue;
    throw InputError(concat(flag, " has ", count, " items, but the transform runs along the axes ",
                            join(axes_as_given_, ","), "; give one for each"));
  }
}

Layout Layout::in_real_numbers(bool is_complex) const {
  Shape shape = shape_;
  if (is_complex) shape.push_back(2);
  return is_complex ? over(shape, levels_) : *this;
}

int Layout::place_as_given(int a) const {
  return static_cast<int>(std::ranges::find(axes_as_given_, axes_[a]) - axes_as_given_.begin());
}

std::string Layout::letters_of(int key) const {
  std::string letters(rank(), 'a');
  for (int a = 0; a < rank(); ++a) {
    if (is_high(key, a)) letters[place_as_given(a)] = 'd';
  }
  return letters;
}

void Layout::add_band(int level, int key) {
  Band band{letters_of(key) + '_' + std::to_string(level), shape_of(level, key),
            Shape(shape_.size())};
  for (int a = 0; a < rank(); ++a) {
    if (is_high(key, a)) band.corner[axes_[a]] = packed_shape_[axes_[a]];
  }
  bands_.push_back(std::move(band));
}

Index Layout::shortest() const {
  return shape_[std::ranges::min(axes_, {}, [&](int axis) { return shape_[axis]; })];
}

int Layout::most_levels() const {
  return static_cast<int>(std::bit_width<std::uint64_t>(shortest() - 1));
}

int Layout::default_levels() const {
  std::uint64_t windows = shortest();
  for (int a = 0; a < rank(); ++a)
    windows = lesser<std::uint64_t>(windows, shape_[axes_[a]] / (bank(a).length() - 1));
  return greater(static_cast<int>(std::bit_width(windows)) - 1, 0);
}

Axis Layout::axis(int level, int a) const {
  const Index samples = level > 1 ? axis(level - 1, a).lows : shape_[axes_[a]];
  return Axis::over(samples, bank(a).length(), mode(a), bank(a).is_integer());
}

Bands Layout::bands_at(int level, const Tensor& approximation, const Bands& bands) const {
  Bands by_key{approximation};
  for (int key = 1; key < keys(); ++key) by_key.push_back(bands[index_of(level, key)]);
  return by_key;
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
  key.insert(key.end(), {dtype.code, dtype.bits, layout.levels(), layout.suits_one_pass()});
  for (int a = 0; a < layout.rank(); ++a) {
    key.insert(key.end(),
               {layout.axes()[a], static_cast<Index>(layout.mode(a)), layout.bank(a).length()});
  }
  key.push_back(-1);
  for (const Index side : layout.shape()) key.push_back(side);
  for (const Tensor& input : inputs) {
    key.insert(key.end(), {input.dtype().code, input.dtype().bits, input.is_on_device()});
    for (int axis = 0; axis < input.ndim(); ++axis) key.push_back(input.stride(axis));
  }
  return key;
}

}  // namespace weft::wavelets
