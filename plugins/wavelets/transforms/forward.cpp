#include <wavelets/transforms/forward.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>

namespace weft::wavelets {
namespace {

/// The same bands in another copy of their block.
Pyramid moved_to_block(const Pyramid& pyramid, const DeviceTensor& block) {
  Pyramid moved{{}, {block}};
  for (const Tensor& band : pyramid.bands) {
    std::byte* const start = block.view.bytes() + (band.bytes() - pyramid.storage[0].view.bytes());
    moved.bands.push_back(view_like(band, start).on(block.view.raw().device));
  }
  return moved;
}

Shape stack_shape(const Bands& bands) {
  Shape shape = whole_shape(bands[0]);
  shape.insert(shape.begin(), std::ssize(bands));
  return shape;
}

/// The ranks divide a stack by its bands, so each fetches whole ones.
DeviceTensor stack_own_bands(const Execution& on, const Bands& bands) {
  const Interval own = own_rows(on.ranks, std::ssize(bands));
  const DeviceTensor stack =
      allocate_rows(on.kernels, Storage::output, bands[0].dtype(), stack_shape(bands), own);
  for (Index i = 0; i < std::ssize(bands); ++i) {
    const Interval rows{0, own.contains(i) ? whole_shape(bands[i])[0] : 0};
    const DeviceTensor whole = fetch_rows(on.kernels, on.ranks, bands[i], rows);
    if (rows.empty()) continue;
    on.kernels.copy(stack.view.rows(i - own.begin, 1).bytes(), whole.view.bytes(),
                    stack.view.row_bytes());
  }
  return on.kernels.to_host(stack);
}

}  // namespace

ForwardBase::ForwardBase(const char* name, ForwardArguments& arguments, Context& context,
                         Kernels& kernels)
    : name_(name), arguments_(arguments), context_(context), kernels_(kernels) {
  (void)arguments.banks();  // A misspelt name is refused before any file is read.
}

std::vector<Metric> ForwardBase::apply() {
  result_ = {};  // The host can then reuse its memory.
  Communicator& ranks = context_.communicator();
  const Data& input = arguments_.input;
  TransformOptions options = arguments_;
  const Layout usual = options.layout_for(input);
  refuse_int53(usual, name_);
  choose_defaults(options, usual);
  const Layout given = options.layout(input.tensor.shape(), input.attributes);
  const weft_dtype dtype = options.dtype_for(kernels_, ranks, given, input);
  const Layout layout = given.in_real_numbers(input.tensor.is_complex());

  const bool has_integers = find_item<std::string>(attributes_of(input), "integers") != nullptr;
  const auto run = [&](Kernels& kernels) {
    return transform({kernels, ranks, arguments_.is_inexact, has_integers}, layout, dtype);
  };
  kernels_.reserve_for({}, run);
  result_ = run(kernels_);
  set_ports(given);

  std::vector<Metric> metrics{
      {"levels", static_cast<double>(layout.levels())},
      {"bands", static_cast<double>(result_.decomposition->bands().size())}};
  for (const auto& [figure, value] : result_.figures)
    metrics.push_back({figure, value.get<double>()});
  return kernels_.metrics(metrics);
}

ForwardBase::Result ForwardBase::transform(const Execution& on, const Layout& layout,
                                           weft_dtype dtype) const {
  Result result{make(layout)};
  Decomposition& decomposition = *result.decomposition;
  const Tensor& input = arguments_.input.tensor;
  if (input.is_complex() && std::ranges::any_of(decomposition.bands(), &Subband::is_complex))
    throw InputError(concat(name_, " takes real numbers; give it the two parts in turn"));

  const DeviceTensor signal = to_device_as(on.kernels, own_part(on.ranks, input.as_real()), dtype);
  decomposition.adapt_to(on, signal.view);
  const bool stacks = arguments_.stack.is_wanted && decomposition.is_stackable();
  if (arguments_.stack.is_wanted && !stacks && !arguments_.output.is_wanted)
    throw InputError("these bands do not stack into one array; write them to .npz");
  const Pyramid own = decomposition.allocate_bands(on, Storage::output, dtype);
  decomposition.analyse(on, signal.view, own.bands);
  result.figures = decomposition.measure(on, own.bands);

  const DeviceTensor& block = own.storage[0];
  const Pyramid in_place = moved_to_block(own, {block.view.on(on.kernels.device()), block.storage});
  const bool stays = on.kernels.leaves_on_device(arguments_.output) && !stacks;
  result.pyramid = stays ? in_place : moved_to_block(own, on.kernels.to_host(block));
  const bool is_copy = layout.levels() == 0 && own.bands.size() == 1;
  if (input.as_real().dtype().code == WEFT_FLOAT && !is_copy && !arguments_.spreads_nans) {
    const auto& bands = decomposition.bands();
    const auto coarsest = std::ranges::find(bands, false, &Subband::is_detail) - bands.begin();
    refuse_non_finite(on.kernels, on.ranks, result.pyramid.bands[coarsest]);
  }
  if (stacks && on.ranks.ranks() > 1) {
    result.stack = stack_own_bands(on, own.bands);
  } else if (stacks) {
    result.stack = {{result.pyramid.bands[0].bytes(), dtype, stack_shape(own.bands)}, nullptr};
  }
  return result;
}

void ForwardBase::set_ports(const Layout& layout) {
  const bool is_complex = arguments_.input.tensor.is_complex();
  const Decomposition& decomposition = *result_.decomposition;
  arguments_.output.arrays.clear();
  for (std::size_t i = 0; const Subband& band : decomposition.bands()) {
    const Tensor& array = result_.pyramid.bands[i++];
    arguments_.output.arrays.emplace_back(
        band.name, is_complex || band.is_complex ? array.as_complex() : array);
  }
  const Options source = attributes_of(arguments_.input);
  Options parameters = decomposition.parameters();
  parameters.insert(parameters.end(), result_.figures.begin(), result_.figures.end());
  arguments_.output.attributes = TransformSpec{name_, layout, source, parameters}.to_attributes();

  // A stack can keep the source's header, but it is no picture, and its numbers are no integers.
  const Tensor& stack = result_.stack.view;
  arguments_.stack.tensor = stack && is_complex ? stack.as_complex() : stack;
  arguments_.stack.attributes =
      without(without(without(source, "integers"), "channel-axis"), "has-alpha");
}

}  // namespace weft::wavelets
