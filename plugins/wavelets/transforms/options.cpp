#include <wavelets/transforms/options.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/steps/correction.hpp>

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

bool extrapolates(const Layout& layout) {
  return std::ranges::any_of(
      layout.modes(), [](Mode mode) { return mode == Mode::smooth || mode == Mode::antireflect; });
}

bool float32_round_trips(const Layout& layout, int bits) {
  return bits <= 16 && !extrapolates(layout) &&
         round_trips_integers(layout, std::ldexp(1.0, bits), std::numeric_limits<float>::digits);
}

}  // namespace

std::vector<std::string> mode_names() {
  return {"zero",   "constant",      "symmetric",   "reflect",      "periodic",
          "smooth", "antisymmetric", "antireflect", "periodization"};
}

std::vector<std::string> names_of(const std::vector<Mode>& modes) {
  std::vector<std::string> names;
  names.reserve(modes.size());
  for (const Mode mode : modes) names.push_back(mode_names()[static_cast<int>(mode)]);
  return names;
}

std::vector<std::string> names_of(const std::vector<FilterBank>& banks) {
  std::vector<std::string> names;
  names.reserve(banks.size());
  for (const FilterBank& bank : banks) names.push_back(bank.name);
  return names;
}

bool TransformOptions::has_own_filters() const {
  return !(dec_lo.empty() && dec_hi.empty() && rec_lo.empty() && rec_hi.empty());
}

std::vector<FilterBank> TransformOptions::banks() const {
  if (!wavelets.empty()) {
    if (wavelet || has_own_filters())
      throw InputError("--wavelets chooses the filters; leave out --wavelet and --dec-lo");
    std::vector<FilterBank> named;
    named.reserve(wavelets.size());
    for (const std::string& name : wavelets) named.push_back(FilterBank::named(name));
    return named;
  }
  if (!has_own_filters()) return {FilterBank::named(wavelet.value_or("haar"))};
  if (dec_lo.empty()) throw InputError("a filter bank of your own needs --dec-lo");
  if (wavelet.value_or(FilterBank::custom_name) != FilterBank::custom_name) {
    throw InputError("--wavelet and --dec-lo both choose the filters; give one of them");
  }
  return {FilterBank::custom(dec_lo, dec_hi, rec_lo, rec_hi)};
}

Layout TransformOptions::layout(const Shape& shape, const Options& attributes) const {
  if (mode && !modes.empty()) throw InputError("give --mode or --modes, not both");
  std::vector<FilterBank> filters = banks();
  std::vector<Mode> extensions =
      modes.empty() ? std::vector{mode.value_or(Mode::symmetric)} : modes;
  if (filters[0].is_integer()) {  // JPEG 2000's name for its extension is symmetric.
    if (extensions[0] != Mode::symmetric && extensions[0] != Mode::reflect) {
      throw InputError("int53 always mirrors at the ends, as JPEG 2000 does; leave out --mode");
    }
    extensions[0] = Mode::reflect;
  }
  Layout chosen(shape, axes.empty() ? default_axes(shape, attributes) : axes, std::move(filters),
                std::move(extensions), levels);
  if (!chosen.suits_one_pass())
    refuse_int53(chosen, "--wavelets, --modes or more than three --axes");
  return chosen;
}

Layout TransformOptions::layout_for(const Data& signal) const {
  Layout usual = layout(signal.tensor.shape(), signal.attributes);
  require_inverse(usual);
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

void TransformOptions::require_inverse(const Layout& layout) const {
  for (const FilterBank& filters : layout.banks()) {
    if (is_inexact || filters.reconstruction_error() < largest_reconstruction_error) continue;
    throw InputError(concat("these filters do not undo each other (they miss by ",
                            filters.reconstruction_error(),
                            "), so nothing gives the input back; mend them, or give --inexact"));
  }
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

weft_dtype TransformOptions::dtype_for(const Layout& layout, const Bands& bands) const {
  weft_dtype widest = dtype_for(layout, bands[0].dtype());
  for (const Tensor& band : bands) {
    if (band.holds(bands[0].dtype())) continue;
    if (const weft_dtype own = dtype_for(layout, band.dtype()); own.bits > widest.bits)
      widest = own;
  }
  return widest;
}

weft_dtype TransformOptions::dtype_for(Kernels& kernels, Communicator& ranks, const Layout& layout,
                                       const Data& signal) const {
  const Tensor input = signal.tensor.as_real();
  visit_type(input, [](auto) {});  // Refuses an unknown type now, since kernels must not throw.
  const auto is_exact_up_to = [&](double largest) {
    return round_trips_integers(layout, largest, std::numeric_limits<double>::digits);
  };
  const bool has_wide_integers = input.dtype().code != WEFT_FLOAT && input.dtype().bits > 16;
  if (has_wide_integers && precision == Precision::automatic && !layout.bank().is_integer() &&
      !is_exact_up_to(full_scale(input.dtype()))) {
    const DeviceTensor own = readable_on_host(kernels, own_part(ranks, input));
    const ValueRange range = sum_over(ranks, range_of(own.view));
    if (const double largest = greater(-range.least, range.most); !is_exact_up_to(largest)) {
      const bool can_lower = largest <= 0x1p53;  // With no levels, a double holds that much.
      throw InputError(concat("the input has integers too large for ", layout.levels(),
                              " levels to give back exactly; ",
                              can_lower ? "lower --levels, or " : "",
                              "give --precision float64 to accept rounding"));
    }
  }
  // Floats may stand for integers, as they do in a FITS file with blank pixels.
  return dtype_for(layout, signal.tensor.holds<float>() ? meant_type(signal) : input.dtype());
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
  double gain = 1;
  double terms = 0;
  for (int a = 0; a < layout.rank(); ++a) {
    gain *= std::pow(layout.bank(a).error_gain(), 1.7 * layout.levels());
    terms += 2.0 * layout.levels() * layout.bank(a).length();
  }
  const int doublings = extrapolates(layout) ? layout.levels() : 0;
  return std::ldexp(largest, doublings - digits) * gain * std::sqrt(terms) < 0.1;
}

void refuse_int53(const Layout& layout, const std::string& what) {
  if (std::ranges::none_of(layout.banks(), &FilterBank::is_integer)) return;
  throw InputError(concat("int53 rounds to integers, so it does not go with ", what,
                          "; bior2.2 has the same filters"));
}

void refuse_as_too_short(const Layout& layout) {
  throw InputError(concat(join(layout.shape(), "x"), " is too short for a level of ",
                          join(names_of(layout.banks()), ","),
                          " that is clear of the ends; give --levels, or a shorter --wavelet"));
}

void refuse_non_finite(Kernels& kernels, Communicator& ranks, const Tensor& approximation) {
  if (!on_any_rank(ranks, !is_all_finite(kernels, approximation))) return;
  throw InputError(
      "the input has missing samples (NaN, nodata or BLANK), infinities or numbers that "
      "overflow, and each would wipe out the samples around it; fill them first, or give "
      "--spread-nans");
}

void require_integers(Kernels& kernels, const Tensor& array) {
  const weft_dtype type = array.dtype();
  if (type.code != WEFT_FLOAT && (type.bits < 32 || array.holds<std::int32_t>())) return;
  const ValueRange range = range_of(readable_on_host(kernels, array).view);
  if (!range.are_all_finite || range.has_fractions || range.least < -0x1p31 ||
      range.most >= 0x1p31) {
    throw InputError(
        "int53 takes whole numbers that fit int32, and the input has others; "
        "round it, or use bior2.2");
  }
}

Options attributes_of(const Data& input) {
  Options attributes = input.attributes;
  if (input.tensor.as_real().dtype().code != WEFT_FLOAT &&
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
