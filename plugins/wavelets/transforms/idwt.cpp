#include <wavelets/transforms/idwt.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/cascade.hpp>
#include <wavelets/transforms/inverse.hpp>

#include <algorithm>
#include <cstdlib>

namespace weft::wavelets {
namespace {

/// The level of the approximation, such as 3 for "aa_3".
int deepest_level(const Data& bands) {
  for (const auto& [name, array] : bands.arrays) {
    const std::size_t end = name.find_first_not_of('a');
    if (end > 0 && end != std::string::npos && name[end] == '_' && name.size() <= end + 3) {
      return std::atoi(name.c_str() + end + 1);
    }
  }
  throw InputError(
      "the input has no approximation, which is named like 'aa_3'; is it from `weft dwt`?");
}

/// Whether a transform of this array can only have run along all its axes.
bool has_plain_axes(const Data& input, const Shape& shape) {
  const Index long_axes = std::ranges::count_if(shape, [](Index side) { return side > 1; });
  if (input.arrays.empty()) return long_axes <= 1;
  return input.arrays.front().first.find('_') == static_cast<std::size_t>(long_axes);
}

/// Converts the result of int53 to the type that the attributes name. Edited bands may give values
/// that this type cannot hold, and then the result stays int32.
DeviceTensor in_original_type(Kernels& kernels, Communicator& ranks, const DeviceTensor& result,
                              const Options& attributes) {
  const weft_dtype type = meant_type({.tensor = result.view, .attributes = attributes});
  if (result.view.holds(type)) return result;
  if (!kernels.is_dry_run() && on_any_rank(ranks, !can_hold(type, result.view))) return result;
  DeviceTensor converted = allocate_like(kernels, Storage::host_output, result.view, type);
  if (!kernels.is_dry_run()) convert_integers(result.view, converted.view);
  return converted;
}

}  // namespace

void Idwt::Arguments::describe(Schema<Arguments>& schema) {
  schema.input("input", &Arguments::input, PortKind::arrays, "the bands, as dwt wrote them")
      .flag('i')
      .also_on_device();
  schema
      .input("packed", &Arguments::packed, PortKind::array,
             "one array, with the flags that it was made with")
      .form_of("input")
      .also_on_device();
  schema.output("output", &Arguments::output, PortKind::array, "the signal, image or volume")
      .flag('o')
      .also_on_device();
  declare(schema, "as many as the input says");
  schema.option("shape", &Arguments::shape, "the original's, if the input does not say").range(1);
  schema
      .option("integers", &Arguments::integers,
              "the original's type, for an image or a sound file, in place of what the input says")
      .choices({"uint8", "int16", "uint16", "int32"});
}

double Idwt::Arguments::core_seconds() const {
  const Data& bands = input ? input : packed;
  const auto stored = TransformSpec::from_attributes(bands.attributes);
  return seconds_to_transform(bands, stored ? stored->layout.bank() : bank());
}

Idwt::Idwt(Arguments& arguments, Context& context, Kernels& kernels)
    : arguments_(arguments), context_(context), kernels_(kernels) {
  (void)arguments.bank();  // A misspelt name is refused before any file is read.
}

std::vector<Metric> Idwt::apply() {
  output_ = {};  // The host can then reuse its memory.
  if (static_cast<bool>(arguments_.input) == static_cast<bool>(arguments_.packed)) {
    throw InputError("idwt takes either named bands or a packed array");
  }
  const Data& input = arguments_.input ? arguments_.input : arguments_.packed;
  const auto stored = TransformSpec::from_attributes(input.attributes);
  const TransformSpec spec = stored ? *stored : spec_from_flags();
  const Layout& layout = spec.layout;
  if (stored) check_flags_against(layout);
  arguments_.require_inverse(layout.bank());

  const Bands bands = find_bands(layout);
  weft_dtype dtype = arguments_.dtype_for(layout, bands[0].dtype());
  for (const Tensor& band : bands) {
    const Interval rows = own_rows(context_.communicator(), band.shape(0));
    if (layout.bank().is_integer()) require_integers(kernels_, band.rows(rows.begin, rows.size()));
    if (const weft_dtype own = arguments_.dtype_for(layout, band.dtype()); own.bits > dtype.bits)
      dtype = own;
  }

  Options& attributes = arguments_.output.attributes = spec.source;
  for (const auto& item : stored ? TransformSpec::other_attributes(input.attributes) : Options()) {
    attributes = without(std::move(attributes), item.first);
    attributes.push_back(item);
  }
  if (arguments_.integers) attributes.emplace_back("integers", *arguments_.integers);

  Communicator& ranks = context_.communicator();
  const bool is_for_integers = find_item<std::string>(attributes, "integers") != nullptr;
  const bool corrects =
      !arguments_.is_inexact && needs_correction(layout.bank(), dtype, is_for_integers);
  // The host finds out whether the result of int53 fits the original's type.
  const bool stays = kernels_.leaves_on_device(arguments_.output) && !layout.bank().is_integer();
  const auto invert = [&](Kernels& kernels) {
    Cascade cascade(kernels, ranks, layout, dtype);
    const DeviceTensor signal = cascade.allocate_signal(Storage::output);
    cascade.reconstruct(cascade.load_bands(bands).bands, signal.view);
    if (corrects) correct_inverse(kernels, ranks, cascade, signal.view);
    if (stays) return DeviceTensor{signal.view.on(kernels.device()), signal.storage};
    const DeviceTensor result = kernels.to_host(signal);
    return layout.bank().is_integer() ? in_original_type(kernels, ranks, result, attributes)
                                      : result;
  };
  const weft_dtype original = meant_type({.tensor = bands[0], .attributes = attributes});
  kernels_.reserve_for(
      memory_key(layout, dtype, bands, {corrects, stays, original.code, original.bits}), invert);
  output_ = invert(kernels_);
  arguments_.output.tensor = output_.view;
  return kernels_.metrics({{"levels", static_cast<double>(layout.levels())}});
}

// --mode may be left out. Only periodization has a different inverse, and its bands have other
// sizes, so a wrong guess is refused.
TransformSpec Idwt::spec_from_flags() const {
  const Data& input = arguments_.input ? arguments_.input : arguments_.packed;
  TransformOptions options = arguments_;
  if (arguments_.input && !options.levels) options.levels = deepest_level(input);
  Shape shape = arguments_.shape;
  if (shape.empty()) shape = (input.tensor ? input.tensor : input.arrays.front().second).shape();

  std::vector<std::string> missing;
  if (!options.wavelet && !options.has_own_filters()) missing.emplace_back("--wavelet");
  if (!options.levels) missing.emplace_back("--levels");
  if (options.axes.empty() && !has_plain_axes(input, shape)) missing.emplace_back("--axes");
  if (arguments_.shape.empty()) missing.emplace_back("--shape");
  if (!missing.empty() && options.levels != 0) {
    throw InputError(concat("the input does not say how it was made; give the original's ",
                            join(missing), ", or use the .npz that dwt writes"));
  }
  Options source = without(input.attributes, "integers");
  // A file of floats, such as an EXR, says that white is 1, which is wrong for the integers.
  const auto* white = find_item<Index>(input.attributes, "white");
  if (arguments_.integers && white != nullptr && *white == 1)
    source = without(std::move(source), "white");
  return {options.layout(shape, input.attributes), std::move(source)};
}

void Idwt::check_flags_against(const Layout& layout) const {
  TransformOptions flags = arguments_;
  const auto expect = [](bool agrees, const char* flag, const auto& made_with) {
    if (!agrees)
      throw InputError(
          concat("the input was made with --", flag, ' ', made_with, "; leave that flag out"));
  };
  if (flags.wavelet || flags.has_own_filters()) {
    expect(flags.bank().synthesis_taps() == layout.bank().synthesis_taps() &&
               flags.bank().is_integer() == layout.bank().is_integer(),
           "wavelet", layout.bank().name);
  }
  expect(flags.levels.value_or(layout.levels()) == layout.levels(), "levels", layout.levels());
  expect(flags.mode.value_or(layout.mode()) == layout.mode() || layout.bank().is_integer(), "mode",
         mode_names()[static_cast<int>(layout.mode())]);
  expect(arguments_.shape.empty() || arguments_.shape == layout.shape(), "shape",
         join(layout.shape(), ","));
  for (int& axis : flags.axes) axis += axis < 0 ? static_cast<int>(layout.shape().size()) : 0;
  expect(flags.axes.empty() || flags.axes == layout.axes_as_given(), "axes",
         join(layout.axes_as_given(), ","));
}

Bands Idwt::find_bands(const Layout& layout) const {
  if (const Tensor& packed = arguments_.packed.tensor) {
    if (packed.shape() == layout.packed_shape()) return layout.unpack(packed);
    throw InputError(
        concat("the input is ", join(packed.shape(), "x"), ", but ", layout.levels(), " levels of ",
               layout.bank().name, " on ", join(layout.shape(), "x"), " pack into ",
               join(layout.packed_shape(), "x"),
               "; give the --shape, --wavelet, --levels, --mode and --axes that it was made with"));
  }
  Bands bands;
  for (const Band& band : layout.bands()) {
    const Tensor& array = bands.emplace_back(arguments_.input.array(band.name));
    if (!array)
      throw InputError(concat("the input has no band '", band.name,
                              "'; if it has no attributes, give the --axes that it was made with"));
    if (array.shape() != band.shape) {
      throw InputError(concat("the band '", band.name, "' is ", join(array.shape(), "x"), ", but ",
                              layout.bank().name, " on ", join(layout.shape(), "x"), " makes it ",
                              join(band.shape, "x"), "; check --wavelet, --mode and --shape"));
    }
  }
  for (const auto& [name, array] : arguments_.input.arrays) {
    if (std::ranges::count(layout.bands(), name, &Band::name) == 0) {
      throw InputError(
          concat("the array '", name,
                 "' is no band of this transform, and would be lost; take it out of the input"));
    }
  }
  return bands;
}

}  // namespace weft::wavelets
