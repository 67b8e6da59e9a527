#include <wavelets/transforms/inverse.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/transforms/stored_bands.hpp>

namespace weft::wavelets {
namespace {

Bands find_bands_of(const Decomposition& decomposition, const Data& input) {
  std::vector<std::pair<std::string, Shape>> expected;
  for (const Subband& band : decomposition.bands()) {
    expected.emplace_back(band.name, band.shape);
    if (band.is_complex) expected.back().second.pop_back();
  }
  return find_named_bands(input, expected, "that the bands and `attributes` belong together");
}

/// As to_real_numbers(), for a transform that may make complex details from a real signal.
bool to_real_numbers_of(const Decomposition& decomposition, Bands& bands) {
  if (std::ranges::none_of(decomposition.bands(), &Subband::is_complex))
    return to_real_numbers(bands);
  for (std::size_t i = 0; const Subband& band : decomposition.bands()) {
    Tensor& array = bands[i++];
    if (array.is_complex() != band.is_complex) {
      throw InputError(
          concat("the band '", band.name, "' must be ", band.is_complex ? "complex" : "real"));
    }
    array = array.as_real();
  }
  return false;
}

}  // namespace

std::vector<Metric> InverseBase::apply() {
  output_ = {};  // The host can then reuse its memory.
  if (static_cast<bool>(arguments_.input) == static_cast<bool>(arguments_.stack))
    throw InputError(concat('i', name_, " takes either named bands or a stack"));
  const int levels = arguments_.input ? invert_named_bands() : add_up_stack();
  return kernels_.metrics({{"levels", static_cast<double>(levels)}});
}

int InverseBase::invert_named_bands() {
  const Data& input = arguments_.input;
  const auto spec = TransformSpec::from_attributes(input.attributes, name_);
  if (!spec) {
    throw InputError(concat("the input does not say how it was made; save the `attributes` that ",
                            name_, " wrote along with the bands"));
  }
  refuse_int53(spec->layout, name_);
  std::unique_ptr<Decomposition> decomposition = make(spec->layout, spec->parameters);
  if (!decomposition->inverts_exactly()) arguments_.require_inverse(spec->layout);
  Bands bands = find_bands_of(*decomposition, input);
  const bool is_complex = to_real_numbers_of(*decomposition, bands);
  if (is_complex) decomposition = make(spec->layout.in_real_numbers(true), spec->parameters);

  const Layout& layout = decomposition->layout();
  const weft_dtype dtype = arguments_.dtype_for(layout, bands);
  Options& attributes = arguments_.output.attributes =
      spec->attributes_of_inverse(input.attributes);
  Gains gains(arguments_.gains, layout.levels());
  gains.adapt_to_result(layout, attributes);
  run(layout.shape(), dtype, is_complex, [&](const Execution& on, const Tensor& signal) {
    Pyramid own;
    for (std::size_t i = 0; i < bands.size(); ++i) {
      const Subband& band = decomposition->bands()[i];
      const Interval rows = decomposition->rows_of(on.ranks, i);
      own.add(gains.load(on.kernels, bands[i].rows(rows.begin, rows.size()), dtype,
                         band.is_detail ? band.level : 0));
    }
    decomposition->invert(on, own.bands, signal,
                          find_item<std::string>(attributes, "integers") != nullptr);
  });
  return layout.levels();
}

int InverseBase::add_up_stack() {
  const Tensor stack = arguments_.stack.tensor.as_real();
  if (arguments_.stack.tensor.ndim() < 2 || stack.shape(0) > 64 || stack.size() == 0) {
    throw InputError(
        concat("the input is ", join(arguments_.stack.tensor.shape(), "x"),
               ", and a stack has up to 64 bands along the first of two or more axes"));
  }
  const int levels = static_cast<int>(stack.shape(0)) - 1;
  Shape shape;
  Shape strides;
  for (int axis = 1; axis < stack.ndim(); ++axis) {
    shape.push_back(stack.shape(axis));
    strides.push_back(stack.stride(axis));
  }
  const weft_dtype dtype =
      arguments_.dtype_for(Layout(shape, {0}, arguments_.bank(), Mode::reflect, 0), stack.dtype());
  Options& attributes = arguments_.output.attributes =
      without(without(arguments_.stack.attributes, "integers"), "channel-axis");
  const auto* channels = find_item<Index>(arguments_.stack.attributes, "channel-axis");
  if (channels != nullptr && *channels > 0) attributes.emplace_back("channel-axis", *channels - 1);
  const Gains gains(arguments_.gains, levels);
  run(shape, dtype, arguments_.stack.tensor.is_complex(),
      [&](const Execution& on, const Tensor& signal) {
        Pyramid own;
        for (int i = 0; i <= levels; ++i) {
          const Tensor band(stack.rows(i, 1).bytes(), stack.dtype(), shape, strides);
          own.add(gains.load(on.kernels, own_part(on.ranks, band), dtype, i < levels ? i + 1 : 0));
        }
        add_up(on.kernels, own.bands, signal);
      });
  return levels;
}

void InverseBase::run(const Shape& shape, weft_dtype dtype, bool is_complex,
                      const std::function<void(const Execution&, const Tensor&)>& rebuild) {
  Communicator& ranks = context_.communicator();
  const auto work = [&](Kernels& kernels) {
    const DeviceTensor signal =
        allocate_rows(kernels, Storage::output, dtype, shape, own_rows(ranks, shape[0]));
    rebuild({kernels, ranks, arguments_.is_inexact}, signal.view);
    return kernels.leaves_on_device(arguments_.output)
               ? DeviceTensor{signal.view.on(kernels.device()), signal.storage}
               : kernels.to_host(signal);
  };
  kernels_.reserve_for({}, work);
  output_ = work(kernels_);
  arguments_.output.tensor = is_complex ? output_.view.as_complex() : output_.view;
}

}  // namespace weft::wavelets
