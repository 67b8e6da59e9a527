#include <algorithms/wavelet/arguments.hpp>

#include <algorithms/wavelet/statistics.hpp>

namespace weft::wavelet {
namespace {

/// An axis of one sample has nothing to split.
std::vector<int> usual_axes(const Shape& shape, const Options& attributes) {
  const auto* channels = find_item<Index>(attributes, "channel-axis");
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] > 1 && (channels == nullptr || *channels != axis)) axes.push_back(axis);
  }
  return axes.empty() ? std::vector{0} : axes;
}

}  // namespace

std::vector<std::string> mode_names() {
  return {"zero",   "constant",      "symmetric",   "reflect",      "periodic",
          "smooth", "antisymmetric", "antireflect", "periodization"};
}

bool Choices::has_own_filters() const {
  return !(dec_lo.empty() && dec_hi.empty() && rec_lo.empty() && rec_hi.empty());
}

FilterBank Choices::bank() const {
  if (!has_own_filters()) return FilterBank::named(wavelet.value_or("haar"));
  if (dec_lo.empty()) throw InputError("a filter bank of your own needs --dec-lo");
  if (wavelet.value_or(FilterBank::custom_name) != FilterBank::custom_name) {
    throw InputError("--wavelet and --dec-lo both choose the filters; give one of them");
  }
  return FilterBank::custom(dec_lo, dec_hi, rec_lo, rec_hi);
}

Layout Choices::layout(const Shape& shape, const Options& attributes) const {
  FilterBank filters = bank();
  Mode extension = mode.value_or(Mode::symmetric);
  if (filters.is_integer()) {  // JPEG 2000 calls its extension symmetric, and PyWavelets reflect.
    if (extension != Mode::symmetric && extension != Mode::reflect) {
      throw InputError("int53 always mirrors at the ends, as JPEG 2000 does; leave out --mode");
    }
    extension = Mode::reflect;
  }
  return {shape, axes.empty() ? usual_axes(shape, attributes) : axes, std::move(filters), extension,
          levels};
}

weft_dtype Choices::dtype_for(const Layout& layout, weft_dtype input) const {
  if (layout.bank().is_integer()) {
    if (precision != Precision::automatic)
      throw InputError("int53 works in integers; leave out --precision");
    return dtype_of<std::int32_t>();
  }
  const bool fits_float = input.bits <= (input.code == WEFT_FLOAT ? 32 : 16);
  const bool is_single =
      precision == Precision::automatic ? fits_float : precision == Precision::float32;
  return is_single ? dtype_of<float>() : dtype_of<double>();
}

void warn_of(const Layout& layout, const Context& context) {
  const FilterBank& bank = layout.bank();
  if (bank.name == FilterBank::custom_name && !(bank.defect() < 1e-6)) {
    context.warn(concat("these filters do not undo each other (they miss by ", bank.defect(),
                        "), so the inverse will not give the input back"));
  }
  if (layout.levels() > layout.default_levels() && !bank.is_integer()) {
    context.warn(concat("past level ", layout.default_levels(), ", every coefficient of ",
                        bank.name, " on ", join(layout.shape(), "x"),
                        " depends on what --mode puts past the ends"));
  }
}

void warn_of_colours(const Choices& choices, const Layout& layout, const Context& context) {
  if (choices.axes.empty() && layout.rank() == 3 && layout.shape().back() <= 4) {
    context.warn(concat("all three axes of ", join(layout.shape(), "x"),
                        " are transformed; if the last is colour, give --axes 0,1"));
  }
}

void require_integers(const Tensor& array) {
  const weft_dtype type = array.dtype();
  if (type.code != WEFT_FLOAT && (type.bits < 32 || array.holds<std::int32_t>())) return;
  const Extremes extremes = extremes_of(array);
  if (!extremes.are_all_whole || extremes.least < -0x1p31 || extremes.most >= 0x1p31) {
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

}  // namespace weft::wavelet
