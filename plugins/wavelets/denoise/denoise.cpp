#include <wavelets/denoise/denoise.hpp>

#include <wavelets/arrays/alpha.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/denoise/samples/noise_map.hpp>
#include <wavelets/steps/correction.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace weft::wavelets {
namespace {

/// How many of `count` signals go through the kernels together, or 1. A batch fits the caches of a
/// CPU, or is worth a device's launches. Its medians are found by sorting, so signals must be
/// short.
Index choose_batch_size(bool is_host, Index count, Index samples, int ranks) {
  constexpr Index fewest = 16;
  if (count < fewest || samples > (is_host ? 1 << 13 : 1 << 16)) return 1;
  const auto most = lesser<Index>((is_host ? 1 << 17 : 1 << 23) / samples, 1 << 16);
  // Rows that are a power of two apart would compete for the same places in a cache.
  return lesser(most / 16 * 16 + 8, greater(ceil_div(count, ranks), fewest));
}

/// The last channel of a picture, as a view with the shape of the other channels.
Tensor repeated_for_colours(const Tensor& picture) {
  const int last = picture.ndim() - 1;
  weft_tensor alpha = picture.slice(last, picture.shape(last) - 1, 1).raw();
  alpha.shape[last] = picture.shape(last) - 1;
  alpha.strides[last] = 0;
  return Tensor(alpha);
}

/// The layout for one signal, or for a batch, whose own axes come first.
Layout layout_of_signals(const Layout& whole, const Shape& shape) {
  std::vector<int> axes(whole.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return {shape, axes, whole.bank(), whole.mode(), whole.levels()};
}

}  // namespace

Denoise::Denoise(Arguments& arguments, Context& context, Kernels& kernels)
    : arguments_(arguments), context_(context), kernels_(kernels) {
  arguments.check();
}

Index Denoise::count_joint_channels(const Layout& layout) const {
  const Data& input = arguments_.input;
  const int last = input.tensor.ndim() - 1;
  const Index colours = without_alpha(input.tensor, input.attributes).shape(last);
  const bool has_colours = colours == 3 && layout.rank() > 1 && layout.axes().back() < last;
  return has_colours && (arguments_.method == Method::best || arguments_.luma || arguments_.chroma)
             ? 3
             : 1;
}

void Denoise::check_photon_counts() const {
  if (arguments_.noise != NoiseKind::photon) return;
  const Data& input = arguments_.input;
  Communicator& ranks = context_.communicator();
  const DeviceTensor own = readable_on_host(kernels_, own_part(ranks, input.tensor));
  const Tensor light = without_alpha(own.view, input.attributes);
  const double darkest =
      arguments_.offset - 4 * arguments_.sigma.value_or(0) - arguments_.gain.value_or(1) / 2;
  const ValueRange range = sum_over(ranks, range_of(light, darkest));
  if (range.has_fractions && !arguments_.gain) {
    throw InputError(
        "the input has fractions, so it does not count photons; give the value of one as --gain");
  }
  if (100 * range.below > input.tensor.size()) {
    throw InputError(concat(
        100 * range.below / input.tensor.size(), "% of the samples lie below ", arguments_.offset,
        ", which stands for no light; lower --offset, or give the read noise as --sigma"));
  }
}

// The host finds the samples to exclude, measures the PSNR, and deals signals out to ranks. A
// search on the device shows whether there can be any to exclude.
bool Denoise::needs_input_on_host(const Layout& layout) const {
  const Tensor& input = arguments_.input.tensor;
  const bool may_overflow = input.holds<double>() && arguments_.precision == Precision::float32;
  return context_.communicator().ranks() > 1 || arguments_.keep || may_overflow ||
         alpha_of(input, arguments_.input.attributes) ||
         is_irregular_on_device(
             kernels_, input, layout.axes(),
             arguments_.excludes_flat_regions() ? ExcludedSamples::shortest_flat_run : 0);
}

Denoise::Setup Denoise::choose_setup(const Layout& layout) const {
  const Tensor& input = arguments_.input.tensor;
  Communicator& ranks = context_.communicator();
  const Tensor own = own_part(ranks, input);

  // For scikit-image's numbers, integers are denoised in float64, at a full scale of 1. That
  // decides which details round to exactly zero, and so do not count as noise.
  const bool is_integer = input.dtype().code != WEFT_FLOAT;
  const weft_dtype dtype = arguments_.dtype_for(
      layout, is_integer && arguments_.are_classic() ? dtype_of<double>() : input.dtype());
  ScaleAndClip back;
  if (is_integer) {
    const double most = full_scale(input.dtype());
    const bool is_signed =
        !own.is_on_device() && on_any_rank(ranks, has_negative_integers(kernels_, own));
    back = {most, is_signed ? -most - 1 : 0, most};
  }

  const Tensor alpha = alpha_of(own, arguments_.input.attributes);
  return {.layout = layout,
          .dtype = dtype,
          .to_input_units = back,
          .has_transparency = alpha && on_any_rank(ranks, has_transparent_pixels(alpha)),
          .corrects_inverse = !arguments_.is_inexact && needs_correction(layout, dtype, false),
          .stays_on_device = kernels_.leaves_on_device(arguments_.output) && ranks.ranks() == 1 &&
                             !arguments_.keep,
          .channels = count_joint_channels(layout)};
}

void Denoise::start() {
  run_.reset();  // The host can then reuse the output's memory.
  downloaded_input_ = {};
  Data& input = arguments_.input;
  arguments_.check();  // The map of the noise is known only now.
  const Layout layout = arguments_.choose_layout(input);
  check_photon_counts();
  if (arguments_.noise_map) check_noise_map(arguments_.noise_map.tensor);
  if (input.tensor.is_on_device() && needs_input_on_host(layout)) {
    downloaded_input_ = readable_on_host(kernels_, input.tensor);
    input.tensor = downloaded_input_.view;
  }
  const Setup setup = choose_setup(layout);
  // Every step allocates as the first one does.
  kernels_.reserve_for(
      memory_key(setup.layout, setup.dtype, {input.tensor},
                 {has_alpha(input.tensor.shape(), input.attributes), setup.has_transparency,
                  setup.stays_on_device, arguments_.noise_map.tensor.size()}),
      [&](Kernels& dry_run) { run_step(*start_run(dry_run, setup)); });
  run_ = start_run(kernels_, setup);
  arguments_.output.attributes = attributes_of(arguments_.input);
}

std::unique_ptr<Denoise::Run> Denoise::start_run(Kernels& kernels, const Setup& setup) {
  const Tensor& input = arguments_.input.tensor;
  const Options& attributes = arguments_.input.attributes;
  Communicator& ranks = context_.communicator();
  const Tensor own = own_part(ranks, input);
  // If the first axis is transformed, the ranks share all signals. Otherwise each has its own.
  const std::vector<int>& axes = setup.layout.axes();
  const bool shares_signals = axes[0] == 0;
  auto run = std::make_unique<Run>(
      Run{kernels, shares_signals ? ranks : alone_, setup,
          allocate_rows(kernels, setup.stays_on_device ? Storage::output : Storage::host_output,
                        setup.dtype, input.shape(), own_rows(ranks, input.shape(0)))});
  if (setup.stays_on_device) run->output.view = run->output.view.on(kernels.device());
  run->input = shares_signals ? input : own;
  run->denoised = run->output.view;
  Signals alphas;
  if (const Tensor alpha = alpha_of(own, attributes)) {
    const Tensor place = alpha_of(run->output.view, attributes);
    if (setup.stays_on_device) {
      convert_on_device(kernels, to_device_as(kernels, alpha, setup.dtype).view, place);
    } else {
      convert(kernels, alpha, place);
    }
    if (setup.has_transparency) alphas = {repeated_for_colours(run->input), axes};
    run->input = without_alpha(run->input, attributes);
    run->denoised = without_alpha(run->denoised, attributes);
  }

  run->loading = {.input = {run->input, axes},
                  .alpha = alphas,
                  .dtype = setup.dtype,
                  .scale = 1 / setup.to_input_units.scale,
                  .excludes_flat_regions = arguments_.excludes_flat_regions(),
                  .leaves_holes_filled = arguments_.fills_holes};
  if (const Tensor& map = arguments_.noise_map.tensor) {
    const int last = input.ndim() - 1;
    const Tensor whole = broadcast_noise_map(map, input.shape(), axes);
    const Tensor part = shares_signals ? whole : own_part(ranks, whole);
    run->noise_maps = {part.slice(last, 0, run->input.shape(last)), axes};
  }
  run->places = {run->denoised, axes};
  const Index count = run->places.count();
  if (count == 0) return run;
  const int sharers = run->ranks.ranks();
  if (!arguments_.are_classic()) {
    run->steps = count / setup.channels;
    return run;
  }
  run->batch_size = choose_batch_size(kernels.is_host(), count, run->input.size() / count, sharers);
  run->steps =
      (run->batch_size > 1 ? ceil_div(count, run->batch_size * sharers) : count) * cycles(*run);
  return run;
}

Progress Denoise::step() {
  run_step(*run_);
  if (run_->steps_done < run_->steps) {
    return {.fraction = static_cast<double>(run_->steps_done) / static_cast<double>(run_->steps),
            .metrics = {}};
  }
  publish();
  return {.done = true, .fraction = 1, .metrics = final_metrics()};
}

// A published block of the host's must not be written again, so an unfinished output is published
// as a copy.
void Denoise::publish() {
  const Tensor& output = run_->output.view;
  run_->snapshot = {};
  arguments_.output.tensor = output;
  if (run_->steps_done == run_->steps || output.is_on_device()) return;
  run_->snapshot = allocate_output(context_, output.dtype(), output.shape());
  std::memcpy(run_->snapshot.view.bytes(), output.bytes(), run_->snapshot.storage->size());
  arguments_.output.tensor = view_like(output, run_->snapshot.view.bytes());
}

std::vector<Metric> Denoise::apply() { return run().metrics; }

void Denoise::run_step(Run& run) {
  if (run.steps_done == run.steps) return;
  const Index round = run.steps_done / cycles(run);
  const Index cycle = run.steps_done++ % cycles(run);
  if (!arguments_.are_classic()) return denoise_channels(run, round * run.setup.channels);
  if (cycle == 0) run.noisy = {};
  run.batch_size > 1 ? denoise_batches(run, round, cycle) : denoise_signal(run, round, cycle);
}

// Only the last batch has another shape than the first.
void Denoise::prepare_shrinkage(Run& run, Communicator& ranks, const Shape& shape) const {
  if (run.shrinkage && run.shrinkage->layout().shape() == shape) return;
  run.result = {};
  run.shrinkage.reset();
  run.shrinkage = std::make_unique<Shrinkage>(
      run.kernels, ranks, layout_of_signals(run.setup.layout, shape), run.setup.dtype, arguments_,
      run.loading.scale, run.setup.corrects_inverse);
}

// The ranks that share a signal each take some of its rows.
Tensor Denoise::place_of(const Run& run, Index index) {
  const Index height = run.loading.input[index].shape(0);
  return run.places[index].as_part(0, own_rows(run.ranks, height).begin, height);
}

// It is the signal's place in the output, if kernels can write there.
DeviceTensor Denoise::result_for(const Run& run, Index index) {
  const Tensor place = place_of(run, index);
  if ((run.kernels.is_host() || place.is_on_device()) && place.is_dense()) return {place, nullptr};
  return allocate_like(run.kernels, Storage::scratch, place, run.setup.dtype);
}

void Denoise::denoise_signal(Run& run, Index index, Index cycle) const {
  prepare_shrinkage(run, run.ranks, run.loading.input[index].shape());
  if (cycle == 0) {
    run.result = {};
    run.result = result_for(run, index);
    const bool is_result_spare = run.kernels.is_host() && cycles(run) == 1;
    run.noisy = {run.kernels, run.ranks, run.loading, index,
                 is_result_spare ? run.result.view : Tensor()};
  }
  run.shrinkage->run_cycle(run.noisy, cycle, run.result.view, run.metrics);
  if (cycle + 1 == cycles(run)) deliver_signal(run, run.noisy, run.result, index);
}

void Denoise::denoise_channels(Run& run, Index first) const {
  std::vector<NoisySignals> noisy;
  Pyramid results;
  Pyramid maps;
  std::vector<ChannelDenoiser::Channel> channels;
  noisy.reserve(run.setup.channels);
  for (Index index = first; index < first + run.setup.channels; ++index) {
    const NoisySignals& own =
        noisy.emplace_back(run.kernels, run.ranks, run.loading, index, Tensor());
    results.add(result_for(run, index));
    maps.add(
        arguments_.noise_map
            ? to_device_as(run.kernels, own_part(run.ranks, run.noise_maps[index]), run.setup.dtype)
            : DeviceTensor());
    channels.push_back(
        {{own, own.marked(), own.filled()}, maps.bands.back(), results.bands.back()});
  }
  const Layout layout = layout_of_signals(run.setup.layout, run.loading.input[first].shape());
  ChannelDenoiser({run.kernels, run.ranks, arguments_.is_inexact}, layout, run.setup.dtype,
                  arguments_, run.loading.scale)
      .run(channels, run.metrics);
  for (Index c = 0; c < run.setup.channels; ++c)
    deliver_signal(run, noisy[c], results.storage[c], first + c);
}

// Brings a result into its place, in the input's units and with the excluded samples as they were.
void Denoise::deliver_signal(const Run& run, const NoisySignals& noisy, const DeviceTensor& result,
                             Index index) {
  const Tensor place = place_of(run, index);
  const bool is_in_place = result.storage == nullptr;
  if (place.is_on_device()) {
    finish_on_device(run, noisy, result);
    if (!is_in_place) convert_on_device(run.kernels, result.view, place);
    return;
  }
  if (!is_in_place || run.setup.to_input_units != ScaleAndClip{}) {
    convert(run.kernels, run.kernels.to_host(result).view, place, run.setup.to_input_units);
  }
  noisy.restore_excluded(run.kernels, place);
}

// The ranks that share the signals each take a batch of whole ones.
void Denoise::denoise_batches(Run& run, Index round, Index cycle) {
  const Interval own = batch_of(run, round, run.ranks.rank());
  const bool is_last_cycle = cycle + 1 == cycles(run);
  DeviceTensor finished;
  if (!own.empty()) {
    Shape shape = run.loading.input[0].shape();
    shape.push_back(own.size());
    prepare_shrinkage(run, alone_, shape);
    if (cycle == 0) run.noisy = {run.kernels, run.loading, own};
    if (cycles(run) > 1 && !run.result.storage) run.result = run.shrinkage->allocate_result();
    const DeviceTensor result =
        cycles(run) > 1 ? run.result : DeviceTensor{run.noisy.marked(), nullptr};
    run.shrinkage->run_cycle(run.noisy, cycle, result.view, run.metrics);
    if (!is_last_cycle) return;

    if (run.setup.stays_on_device) {
      finish_on_device(run, run.noisy, result);
      run.places.scatter(run.kernels, result.view, own.begin);
      return;
    }
    finished = run.kernels.to_host(result);
    if (run.setup.to_input_units != ScaleAndClip{})
      convert(run.kernels, finished.view, finished.view, run.setup.to_input_units);
    run.noisy.restore_excluded(run.kernels, finished.view);
  }
  if (is_last_cycle && !run.kernels.is_dry_run()) deliver_batches(run, round, finished.view);
}

// Brings a dense result into the input's units. Only the host knows which samples were excluded.
void Denoise::finish_on_device(const Run& run, const NoisySignals& noisy,
                               const DeviceTensor& result) {
  if (run.setup.to_input_units != ScaleAndClip{})
    convert_on_device(run.kernels, result.view, result.view, run.setup.to_input_units);
  if (!noisy.filled()) return;
  const DeviceTensor on_host = run.kernels.to_host(result);
  noisy.restore_excluded(run.kernels, on_host.view);
  run.kernels.upload(result.view.bytes(), on_host.view.bytes(), on_host.storage->size());
}

Interval Denoise::batch_of(const Run& run, Index round, int rank) {
  const Index first = (round * run.ranks.ranks() + rank) * run.batch_size;
  return {first, lesser(first + run.batch_size, run.places.count())};
}

// Each rank gets its rows of every rank's batch, and writes them to its output.
void Denoise::deliver_batches(const Run& run, Index round, const Tensor& own) {
  Communicator& ranks = run.ranks;
  const auto rows_for = [&](int rank) {
    const Interval rows = Interval{0, own.shape(0)}.part(rank, ranks.ranks());
    return own ? own.rows(rows.begin, rows.size()) : Tensor();
  };
  if (own) {
    run.places.scatter(run.kernels, rows_for(ranks.rank()),
                       batch_of(run, round, ranks.rank()).begin);
  }
  const Index sample_bytes = run.setup.dtype.bits / 8;
  for (int turn = 1; turn < ranks.ranks(); ++turn) {
    const auto to = static_cast<int>(modulo(ranks.rank() + turn, ranks.ranks()));
    const auto from = static_cast<int>(modulo(ranks.rank() - turn, ranks.ranks()));
    const Interval theirs = batch_of(run, round, from);
    const Shape shape{run.places[0].size(), theirs.size()};
    const Tensor sent = rows_for(to);
    const std::span outgoing(sent.bytes(), sent.size() * sample_bytes);
    std::vector<std::byte> incoming(volume(shape) * sample_bytes);
    ranks.exchange(outgoing, outgoing.empty() ? Communicator::nobody : to, incoming,
                   incoming.empty() ? Communicator::nobody : from);
    if (!incoming.empty())
      run.places.scatter(run.kernels, {incoming.data(), run.setup.dtype, shape}, theirs.begin);
  }
}

std::vector<Metric> Denoise::final_metrics() const {
  Communicator& ranks = context_.communicator();
  MeanMetrics mean;
  for (const MeanMetrics& part : all_gather(ranks, run_->metrics)) mean.include(part);
  std::vector<Metric> metrics{{"levels", static_cast<double>(run_->setup.layout.levels())}};
  if (arguments_.keep) {
    const Tensor& output = run_->denoised;
    const Tensor original =
        run_->input.rows(rows_in(output).begin - rows_in(run_->input).begin, output.shape(0));
    metrics.insert(metrics.end(),
                   {{"kept", mean.kept}, {"psnr", peak_signal_to_noise(ranks, original, output)}});
  } else {
    const bool has_gain = arguments_.noise == NoiseKind::photon && arguments_.strength > 0;
    metrics.push_back({has_gain ? "gain" : "sigma", mean.sigma});
  }
  return kernels_.metrics(metrics);
}

}  // namespace weft::wavelets
