#include <wavelets/transforms/idwt.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/steps/correction.hpp>
#include <wavelets/transforms/stored_bands.hpp>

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
  declare_wavelets(schema);
  declare_modes(schema);
  schema.option("gains", &Arguments::gains, help_for_gains);
  schema.option("adjoint", &Arguments::is_adjoint, "instead, apply the transpose of dwt's matrix");
  schema.option("shape", &Arguments::shape, "the original's, if the input does not say").range(1);
  schema
      .option("integers", &Arguments::integers,
              "the original's type, for an image or a sound file, in place of what the input says")
      .choices({"uint8", "int16", "uint16", "int32"});
}

double Idwt::Arguments::core_seconds() const {
  const Data& bands = input ? input : packed;
  const auto stored = TransformSpec::from_attributes(bands.attributes, "dwt");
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
  const auto stored = TransformSpec::from_attributes(input.attributes, "dwt");
  const TransformSpec spec = stored ? *stored : spec_from_flags();
  if (stored) check_flags_against(spec.layout);
  arguments_.require_inverse(spec.layout);

  Communicator& ranks = context_.communicator();
  Bands bands = find_bands(spec.layout);
  const bool is_complex = to_real_numbers(bands);
  const Layout layout = spec.layout.in_real_numbers(is_complex);
  if (is_complex || arguments_.is_adjoint || !arguments_.gains.empty())
    refuse_int53(layout, "--gains, --adjoint or complex numbers");
  const weft_dtype dtype = arguments_.dtype_for(layout, bands);
  for (const Tensor& band : bands) {
    if (layout.bank().is_integer()) require_integers(kernels_, own_part(ranks, band));
  }

  Options& attributes = arguments_.output.attributes =
      stored ? spec.attributes_of_inverse(input.attributes) : spec.source;
  Gains gains(arguments_.gains, layout.levels());
  gains.adapt_to_result(layout, attributes);
  if (arguments_.integers) attributes.emplace_back("integers", *arguments_.integers);

  const bool is_for_integers = find_item<std::string>(attributes, "integers") != nullptr;
  const bool corrects = !arguments_.is_inexact && !arguments_.is_adjoint &&
                        needs_correction(layout, dtype, is_for_integers);
  // The host finds out whether the result of int53 fits the original's type.
  const bool stays = kernels_.leaves_on_device(arguments_.output) && !layout.bank().is_integer();
  const auto invert = [&](Kernels& kernels) {
    Cascade cascade(kernels, ranks, layout, dtype, Variant::fused, arguments_.is_adjoint);
    const DeviceTensor signal = cascade.allocate_signal(Storage::output);
    const Pyramid own = arguments_.gains.empty()
                            ? cascade.load_bands(bands)
                            : load_with_gains(kernels, gains, layout, bands, dtype);
    cascade.reconstruct(own.bands, signal.view);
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
  arguments_.output.tensor = is_complex ? output_.view.as_complex() : output_.view;
  return kernels_.metrics({{"levels", static_cast<double>(layout.levels())}});
}

Pyramid Idwt::load_with_gains(Kernels& kernels, const Gains& gains, const Layout& layout,
                              const Bands& bands, weft_dtype dtype) const {
  Pyramid weighted;
  for (int i = 0; const Tensor& band : bands) {
    const int level = i > 0 ? layout.levels() - (i - 1) / (layout.keys() - 1) : 0;
    weighted.add(gains.load(kernels, own_part(context_.communicator(), band), dtype, level));
    ++i;
  }
  return weighted;
}

// --mode may be left out, unless for the adjoint. Only periodization has a different inverse, and
// its bands have other sizes, so a wrong guess is refused.
TransformSpec Idwt::spec_from_flags() const {
  const Data& input = arguments_.input ? arguments_.input : arguments_.packed;
  TransformOptions options = arguments_;
  if (arguments_.input && !options.levels) options.levels = deepest_level(input);
  Shape shape = arguments_.shape;
  if (shape.empty()) shape = (input.tensor ? input.tensor : input.arrays.front().second).shape();

  std::vector<std::string> missing;
  if (!options.chooses_filters()) missing.emplace_back("--wavelet");
  if (arguments_.is_adjoint && !options.mode && options.modes.empty())
    missing.emplace_back("--mode");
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
  return {"dwt", options.layout(shape, input.attributes), std::move(source)};
}

void Idwt::check_flags_against(const Layout& layout) const {
  TransformOptions flags = arguments_;
  const auto expect = [](bool agrees, const char* flag, const auto& made_with) {
    if (!agrees)
      throw InputError(
          concat("the input was made with --", flag, ' ', made_with, "; leave that flag out"));
  };
  const auto is_same_bank = [](const FilterBank& a, const FilterBank& b) {
    return a.synthesis_taps() == b.synthesis_taps() && a.is_integer() == b.is_integer();
  };
  if (flags.chooses_filters()) {
    expect(std::ranges::equal(flags.banks(), layout.banks(), is_same_bank),
           layout.banks().size() > 1 ? "wavelets" : "wavelet", join(names_of(layout.banks()), ","));
  }
  expect(flags.levels.value_or(layout.levels()) == layout.levels(), "levels", layout.levels());
  if (flags.mode) flags.modes = {*flags.mode};
  expect(flags.modes.empty() || flags.modes == layout.modes() || layout.bank().is_integer(),
         layout.modes().size() > 1 ? "modes" : "mode", join(names_of(layout.modes()), ","));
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
  std::vector<std::pair<std::string, Shape>> expected;
  for (const Band& band : layout.bands()) expected.emplace_back(band.name, band.shape);
  return find_named_bands(arguments_.input, expected, "--wavelet, --mode, --axes and --shape");
}

}  // namespace weft::wavelets
