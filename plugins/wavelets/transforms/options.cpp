#include <wavelets/transforms/options.hpp>

#include <wavelets/arrays/statistics.hpp>
#include <wavelets/transforms/inverse.hpp>

#include <algorithm>
#include <cmath>

namespace weft::wavelets {
namespace {

/// All axes but the channels and those of one sample, which have nothing to split.
std::vector<int> default_axes(const Shape& shape, const Options& attributes) {
  const auto* channels = find_item<Index>(attributes, "channel-axis");
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1 && (channels == nullptr || *channels != axis)) axes.push_back(axis);
  }
  return axes.empty() ? std::vector{0} : axes;
}

/// The first or the last axis, if it is so much shorter than the others that it may count channels.
std::optional<int> likely_channels(const Layout& layout) {
  constexpr Index most_channels = 4;
  if (layout.rank() < 2) return std::nullopt;
  Shape sides;
  for (const int axis : layout.axes()) sides.push_back(layout.shape()[axis]);
  const auto is_long = [](Index side) { return side >= 4 * most_channels; };
  const bool others_are_long = std::ranges::count_if(sides, is_long) == layout.rank() - 1;
  const bool is_like_a_picture = layout.rank() == 3 && std::ranges::max(sides) > most_channels;
  if (sides.back() <= most_channels && (others_are_long || is_like_a_picture)) {
    return layout.axes().back();
  }
  if (sides.front() <= most_channels && others_are_long) return layout.axes().front();
  return std::nullopt;
}

bool extrapolates(Mode mode) { return mode == Mode::smooth || mode == Mode::antireflect; }

bool float32_round_trips(const Layout& layout, int bits) {
  return bits <= 16 && !extrapolates(layout.mode()) &&
         round_trips_integers(layout, std::ldexp(1.0, bits), std::numeric_limits<float>::digits);
}

}  // namespace

std::vector<std::string> mode_names() {
  return {"zero",   "constant",      "symmetric",   "reflect",      "periodic",
          "smooth", "antisymmetric", "antireflect", "periodization"};
}

bool TransformOptions::has_own_filters() const {
  return !(dec_lo.empty() && dec_hi.empty() && rec_lo.empty() && rec_hi.empty());
}

FilterBank TransformOptions::bank() const {
  if (!has_own_filters()) return FilterBank::named(wavelet.value_or("haar"));
  if (dec_lo.empty()) throw InputError("a filter bank of your own needs --dec-lo");
  if (wavelet.value_or(FilterBank::custom_name) != FilterBank::custom_name) {
    throw InputError("--wavelet and --dec-lo both choose the filters; give one of them");
  }
  return FilterBank::custom(dec_lo, dec_hi, rec_lo, rec_hi);
}

Layout TransformOptions::layout(const Shape& shape, const Options& attributes) const {
  FilterBank filters = bank();
  Mode extension = mode.value_or(Mode::symmetric);
  if (filters.is_integer()) {  // JPEG 2000 calls its extension symmetric, and PyWavelets reflect.
    if (extension != Mode::symmetric && extension != Mode::reflect) {
      throw InputError("int53 always mirrors at the ends, as JPEG 2000 does; leave out --mode");
    }
    extension = Mode::reflect;
  }
  return {shape, axes.empty() ? default_axes(shape, attributes) : axes, std::move(filters),
          extension, levels};
}

Layout TransformOptions::layout_for(const Data& signal) const {
  Layout usual = layout(signal.tensor.shape(), signal.attributes);
  require_inverse(usual.bank());
  if (!axes.empty() || levels == 0) return usual;
  // A grey picture has no channel axis, but `has-alpha` shows that it is a picture.
  if (find_item<Index>(signal.attributes, "channel-axis") != nullptr ||
      find_item<bool>(signal.attributes, "has-alpha") != nullptr) {
    return usual;
  }
  const std::optional<int> channels = likely_channels(usual);
  if (!channels) return usual;
  std::vector<int> others = usual.axes();
  std::erase(others, *channels);
  throw InputError(concat("the input is ", join(usual.shape(), "x"),
                          ", and does not say whether axis ", *channels,
                          " counts colours or channels; give --axes ", join(others, ","),
                          " if it does, or --axes ", join(usual.axes(), ","), " if not"));
}

void TransformOptions::require_inverse(const FilterBank& filters) const {
  if (is_inexact || filters.reconstruction_error() < largest_reconstruction_error) return;
  throw InputError(concat("these filters do not undo each other (they miss by ",
                          filters.reconstruction_error(),
                          "), so nothing gives the input back; mend them, or give --inexact"));
}

weft_dtype TransformOptions::dtype_for(const Layout& layout, weft_dtype input) const {
  if (layout.bank().is_integer()) {
    if (precision != Precision::automatic)
      throw InputError("int53 works in integers; leave out --precision");
    return dtype_of<std::int32_t>();
  }
  const bool fits_float =
      input.code == WEFT_FLOAT ? input.bits <= 32 : float32_round_trips(layout, input.bits);
  const bool is_single =
      precision == Precision::automatic ? fits_float : precision == Precision::float32;
  return is_single ? dtype_of<float>() : dtype_of<double>();
}

// The rates are fitted to the times of haar, db4 and bior4.4 in docs/benchmarks.md.
double seconds_to_transform(const Data& input, const FilterBank& bank) {
  double samples = 0;
  for (const Tensor& array : input.tensors()) samples += static_cast<double>(array.size());
  return samples * (0.37e-9 + 0.046e-9 * bank.length());
}

// Rounding errors add up as a random walk. The exponent 1.7 is fitted to rbio3.1, the worst of the
// named wavelets. A mode that extrapolates doubles the coefficients at the ends at each level.
bool round_trips_integers(const Layout& layout, double largest, int digits) {
  if (layout.levels() == 0) return largest <= std::ldexp(1.0, digits);
  const FilterBank& bank = layout.bank();
  const int passes = layout.levels() * layout.rank();
  const int doublings = extrapolates(layout.mode()) ? layout.levels() : 0;
  const double error = std::ldexp(largest, doublings - digits) *
                       std::pow(bank.error_gain(), 1.7 * passes) *
                       std::sqrt(2.0 * passes * bank.length());
  return error < 0.1;
}

void require_integers(Kernels& kernels, const Tensor& array) {
  const weft_dtype type = array.dtype();
  if (type.code != WEFT_FLOAT && (type.bits < 32 || array.holds<std::int32_t>())) return;
  const ValueRange range = range_of(readable_on_host(kernels, array).view);
  if (!range.are_all_whole || range.least < -0x1p31 || range.most >= 0x1p31) {
    throw InputError(
        "int53 takes whole numbers that fit int32, and the input has others; "
        "round it, or use bior2.2");
  }
}

Options attributes_of(const Data& input) {
  Options attributes = input.attributes;
  if (input.tensor.dtype().code != WEFT_FLOAT &&
      find_item<std::string>(attributes, "integers") == nullptr) {
    attributes.emplace_back("integers", name_of(input.tensor.dtype()));
  }
  return attributes;
}

Options without(Options attributes, std::string_view name) {
  std::erase_if(attributes, [&](const auto& item) { return item.first == name; });
  return attributes;
}

}  // namespace weft::wavelets
