#include <wavelets/denoise/denoise.hpp>

#include <wavelets/arrays/alpha.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/transforms/correction.hpp>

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

}  // namespace

void Denoise::Arguments::describe(Schema<Arguments>& schema) {
  schema.input("input", &Arguments::input, PortKind::array, "a noisy signal, image or volume")
      .flag('i')
      .also_on_device();
  schema.output("output", &Arguments::output, PortKind::array, "the result, in the input's units")
      .flag('o')
      .also_on_device();
  schema
      .option("method", &Arguments::method,
              "BayesShrink, with a threshold for each band, or the smoother VisuShrink")
      .choices({"bayes", "visu"});
  schema
      .option("threshold", &Arguments::threshold,
              "what becomes of coefficients above the threshold")
      .choices({"soft", "hard", "garrote"});
  schema
      .option("sigma", &Arguments::sigma,
              "the noise's standard deviation, in the input's units; usually estimated")
      .range(0);
  schema
      .option("shifts", &Arguments::shifts,
              "cycle spinning: the mean over shifts of 0 to this along each axis")
      .range(0, 31);
  schema
      .option("keep", &Arguments::keep,
              "instead, keep this fraction of the coefficients, the largest, and report the PSNR")
      .range(0, 1);
  declare(schema, "three fewer than the wavelet has room for");
  // The ranks add their sums in another order.
  schema.laws.tolerate(Law::ranks, 1e-5);
}

// By docs/benchmarks.md, a cycle takes two transforms and 3.3 ns for each sample. Integers are
// worked on in float64.
double Denoise::Arguments::core_seconds() const {
  if (!input.tensor) return 0;
  const Layout signal = layout(input.tensor.shape(), input.attributes);
  const double cycle = 2 * seconds_to_transform(input, signal.bank()) +
                       3.3e-9 * static_cast<double>(input.tensor.size());
  return cycle * static_cast<double>(cycles(signal.rank())) * (input.tensor.holds<float>() ? 1 : 2);
}

Denoise::Denoise(Arguments& arguments, Context& context, Kernels& kernels)
    : arguments_(arguments), context_(context), kernels_(kernels) {
  if (arguments.bank().is_integer())
    throw InputError("int53 is for exact round trips; denoise with bior2.2");
  if (arguments.keep && (arguments.sigma || arguments.method != Method::bayes ||
                         arguments.threshold == Threshold::garrote)) {
    throw InputError(
        "--keep sets a hard threshold by itself; leave out --sigma, --method and --threshold");
  }
}

Layout Denoise::choose_layout() const {
  const Data& input = arguments_.input;
  TransformOptions options = arguments_;
  if (input.tensor.is_complex())
    throw InputError("denoise takes real numbers; give it the real and imaginary parts in turn");
  Layout layout = options.layout_for(input);
  if (layout.rank() > 3) {
    throw InputError(concat("denoise runs along 1 to 3 axes, not ", layout.rank(),
                            "; choose among those of ", join(layout.shape(), "x"), " with --axes"));
  }
  if (alpha_of(input.tensor, input.attributes) && layout.axes().back() + 1 == input.tensor.ndim()) {
    throw InputError(concat("axis ", layout.axes().back(),
                            " would mix alpha with the colours; leave it out of --axes"));
  }
  if (options.levels || layout.most_levels() == 0) return layout;
  options.levels = greater(layout.default_levels() - (arguments_.keep ? 0 : 3), 1);
  return options.layout(input.tensor.shape(), input.attributes);
}

// The host finds the samples to exclude, measures the PSNR, and deals signals out to ranks. A
// search on the device shows whether there can be any to exclude.
bool Denoise::needs_input_on_host(const Layout& layout) const {
  const Tensor& input = arguments_.input.tensor;
  const bool may_overflow = input.holds<double>() && arguments_.precision == Precision::float32;
  return context_.communicator().ranks() > 1 || arguments_.keep || may_overflow ||
         alpha_of(input, arguments_.input.attributes) ||
         is_irregular_on_device(kernels_, input, layout.axes(),
                                arguments_.sigma ? 0 : ExcludedSamples::shortest_flat_run);
}

Denoise::Setup Denoise::choose_setup(const Layout& layout) const {
  const Tensor& input = arguments_.input.tensor;
  Communicator& ranks = context_.communicator();
  const Interval rows = own_rows(ranks, input.shape(0));
  const Tensor own = input.rows(rows.begin, rows.size());

  // Integers are denoised as in scikit-image: in float64, at a full scale of 1. That decides which
  // details round to exactly zero, and so do not count as noise.
  const bool is_integer = input.dtype().code != WEFT_FLOAT;
  const weft_dtype dtype =
      arguments_.dtype_for(layout, is_integer ? dtype_of<double>() : input.dtype());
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
                             !arguments_.keep};
}

void Denoise::start() {
  run_.reset();  // The host can then reuse the output's memory.
  downloaded_input_ = {};
  Data& input = arguments_.input;
  const Layout layout = choose_layout();
  if (input.tensor.is_on_device() && needs_input_on_host(layout)) {
    downloaded_input_ = readable_on_host(kernels_, input.tensor);
    input.tensor = downloaded_input_.view;
  }
  const Setup setup = choose_setup(layout);
  const bool has_alpha = static_cast<bool>(alpha_of(input.tensor, input.attributes));
  // Every step allocates as the first one does.
  kernels_.reserve_for(memory_key(setup.layout, setup.dtype, {input.tensor},
                                  {has_alpha, setup.has_transparency, setup.stays_on_device}),
                       [&](Kernels& dry_run) { run_step(*start_run(dry_run, setup)); });
  run_ = start_run(kernels_, setup);
  arguments_.output.attributes = attributes_of(arguments_.input);
}

std::unique_ptr<Denoise::Run> Denoise::start_run(Kernels& kernels, const Setup& setup) {
  const Tensor& input = arguments_.input.tensor;
  const Options& attributes = arguments_.input.attributes;
  Communicator& ranks = context_.communicator();
  const Interval rows = own_rows(ranks, input.shape(0));
  const Tensor own = input.rows(rows.begin, rows.size());
  // If the first axis is transformed, the ranks share all signals. Otherwise each has its own.
  const std::vector<int>& axes = setup.layout.axes();
  const bool shares_signals = axes[0] == 0;
  auto run = std::make_unique<Run>(
      Run{kernels, shares_signals ? ranks : alone_, setup,
          allocate_rows(kernels, setup.stays_on_device ? Storage::output : Storage::host_output,
                        setup.dtype, input.shape(), rows)});
  if (setup.stays_on_device) run->output.view = run->output.view.on(kernels.device());
  run->input = shares_signals ? input : own;
  run->denoised = run->output.view;
  Signals alphas;
  if (const Tensor alpha = alpha_of(own, attributes)) {
    const int last = input.ndim() - 1;
    const Index colours = input.shape(last) - 1;
    const Tensor place = run->output.view.slice(last, colours, 1);
    if (setup.stays_on_device) {
      convert_on_device(kernels, to_device_as(kernels, alpha, setup.dtype).view, place);
    } else {
      convert(kernels, alpha, place);
    }
    if (setup.has_transparency) alphas = {repeated_for_colours(run->input), axes};
    run->input = run->input.slice(last, 0, colours);
    run->denoised = run->denoised.slice(last, 0, colours);
  }

  run->loading = {.input = {run->input, axes},
                  .alpha = alphas,
                  .dtype = setup.dtype,
                  .scale = 1 / setup.to_input_units.scale,
                  .excludes_flat_regions = !arguments_.sigma && !arguments_.keep};
  run->places = {run->denoised, axes};
  const Index count = run->places.count();
  if (count == 0) return run;
  const int sharers = run->ranks.ranks();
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
  if (cycle == 0) run.noisy = {};
  run.batch_size > 1 ? denoise_batches(run, round, cycle) : denoise_signal(run, round, cycle);
}

// Only the last batch has another shape than the first.
void Denoise::prepare_shrinkage(Run& run, Communicator& ranks, const Shape& shape) const {
  if (run.shrinkage && run.shrinkage->layout().shape() == shape) return;
  run.result = {};
  run.shrinkage.reset();
  const Layout& whole = run.setup.layout;
  std::vector<int> axes(whole.rank());
  std::iota(axes.begin(), axes.end(), 0);
  run.shrinkage = std::make_unique<Shrinkage>(
      run.kernels, ranks, Layout(shape, axes, whole.bank(), whole.mode(), whole.levels()),
      run.setup.dtype, arguments_, run.loading.scale, run.setup.corrects_inverse);
}

// The ranks that share the signal each take some of its rows.
void Denoise::denoise_signal(Run& run, Index index, Index cycle) const {
  const Shape shape = run.loading.input[index].shape();
  prepare_shrinkage(run, run.ranks, shape);
  const Tensor place = run.places[index].as_part(0, own_rows(run.ranks, shape[0]).begin, shape[0]);
  const bool is_in_place = (run.kernels.is_host() || place.is_on_device()) && place.is_dense();
  if (!is_in_place && !run.result.storage) run.result = run.shrinkage->allocate_result();
  const DeviceTensor result = is_in_place ? DeviceTensor{place, nullptr} : run.result;
  if (cycle == 0) {
    const bool is_result_spare = run.kernels.is_host() && cycles(run) == 1;
    run.noisy = {run.kernels, run.ranks, run.loading, index,
                 is_result_spare ? result.view : Tensor()};
  }
  run.shrinkage->run_cycle(run.noisy, cycle, result.view, run.metrics);
  if (cycle + 1 < cycles(run)) return;

  if (place.is_on_device()) {
    finish_on_device(run, result);
    if (!is_in_place) convert_on_device(run.kernels, result.view, place);
    return;
  }
  if (!is_in_place || run.setup.to_input_units != ScaleAndClip{}) {
    convert(run.kernels, run.kernels.to_host(result).view, place, run.setup.to_input_units);
  }
  run.noisy.restore_excluded(run.kernels, place);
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
      finish_on_device(run, result);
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
void Denoise::finish_on_device(const Run& run, const DeviceTensor& result) {
  if (run.setup.to_input_units != ScaleAndClip{})
    convert_on_device(run.kernels, result.view, result.view, run.setup.to_input_units);
  if (!run.noisy.filled()) return;
  const DeviceTensor on_host = run.kernels.to_host(result);
  run.noisy.restore_excluded(run.kernels, on_host.view);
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
    metrics.push_back({"sigma", mean.sigma});
  }
  return kernels_.metrics(metrics);
}

}  // namespace weft::wavelets
