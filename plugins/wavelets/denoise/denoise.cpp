#include <wavelets/denoise/denoise.hpp>

#include <wavelets/arrays/alpha.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/transforms/inverse.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace weft::wavelets {
namespace {

/// One signal of an array: the elements along `axes`, at the `index`-th position on the other axes.
Tensor signal_in(const Tensor& array, const std::vector<int>& axes, Index index) {
  Tensor corner = array;
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < array.ndim(); ++axis) {
    if (std::ranges::count(axes, axis) > 0) {
      shape.push_back(array.shape(axis));
      strides.push_back(array.stride(axis));
    } else {
      corner = corner.slice(axis, index % array.shape(axis), 1);
      index /= array.shape(axis);
    }
  }
  return {corner.bytes(), array.dtype(), shape, strides};
}

Layout single_signal(const Layout& whole) {
  Shape shape;
  for (const int axis : whole.axes()) shape.push_back(whole.shape()[axis]);
  std::vector<int> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  return {shape, axes, whole.bank(), whole.mode(), whole.levels()};
}

}  // namespace

void Denoise::Arguments::describe(Schema<Arguments>& schema) {
  schema.input("input", &Arguments::input, PortKind::array, "a noisy signal, image or volume")
      .flag('i');
  schema.output("output", &Arguments::output, PortKind::array, "the result, in the input's units")
      .flag('o');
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
  Layout layout = options.layout_for(input);
  if (alpha_of(input.tensor, input.attributes) && layout.axes().back() + 1 == input.tensor.ndim()) {
    throw InputError(concat("axis ", layout.axes().back(),
                            " would mix alpha with the colours; leave it out of --axes"));
  }
  if (options.levels || layout.most_levels() == 0) return layout;
  options.levels = greater(layout.default_levels() - (arguments_.keep ? 0 : 3), 1);
  return options.layout(input.tensor.shape(), input.attributes);
}

Denoise::Setup Denoise::choose_setup() const {
  const Tensor& input = arguments_.input.tensor;
  const Layout layout = choose_layout();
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
        input.dtype().code == WEFT_INT && sum_over(ranks, range_of(own)).least < 0;
    back = {most, is_signed ? -most - 1 : 0, most};
  }

  const Tensor alpha = alpha_of(own, arguments_.input.attributes);
  return {
      .layout = layout,
      .dtype = dtype,
      .to_input_units = back,
      .has_transparency = alpha && on_any_rank(ranks, has_transparent_pixels(alpha)),
      .corrects_inverse = !arguments_.is_inexact && needs_correction(layout.bank(), dtype, false)};
}

void Denoise::start() {
  run_.reset();  // The host can then reuse the output's memory.
  const Setup setup = choose_setup();
  const Data& input = arguments_.input;
  const bool has_alpha = static_cast<bool>(alpha_of(input.tensor, input.attributes));
  // Every step allocates as the first one does.
  kernels_.reserve_for(
      memory_key(setup.layout, setup.dtype, {input.tensor}, {has_alpha, setup.has_transparency}),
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
  auto run = std::make_unique<Run>(
      Run{kernels, setup, single_signal(setup.layout),
          allocate_rows(kernels, Storage::host_output, setup.dtype, input.shape(), rows)});

  // If the first axis is transformed, the ranks divide each signal. Otherwise each has whole ones.
  const bool divides_signals = setup.layout.axes()[0] == 0;
  run->input = divides_signals ? input : own;
  run->denoised = run->output.view;
  if (setup.has_transparency) run->alpha = alpha_of(run->input, attributes);
  if (const Tensor alpha = alpha_of(own, attributes)) {
    const int last = input.ndim() - 1;
    const Index colours = input.shape(last) - 1;
    convert(kernels, alpha, run->output.view.slice(last, colours, 1));
    run->input = run->input.slice(last, 0, colours);
    run->denoised = run->denoised.slice(last, 0, colours);
  }

  run->shrinkage = std::make_unique<Shrinkage>(
      kernels, divides_signals ? ranks : alone_, run->single, setup.dtype, arguments_,
      1 / setup.to_input_units.scale, setup.corrects_inverse);
  run->steps = run->input.size() / volume(run->single.shape()) * run->shrinkage->cycles();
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

// A published block must not be written again, so an unfinished output is published as a copy.
void Denoise::publish() {
  const Tensor& output = run_->output.view;
  run_->snapshot = {};
  arguments_.output.tensor = output;
  if (run_->steps_done == run_->steps) return;
  run_->snapshot = allocate_output(context_, output.dtype(), output.shape());
  std::memcpy(run_->snapshot.view.bytes(), output.bytes(), run_->snapshot.storage->size());
  arguments_.output.tensor = view_like(output, run_->snapshot.view.bytes());
}

std::vector<Metric> Denoise::apply() { return run().metrics; }

void Denoise::run_step(Run& run) {
  if (run.steps_done == run.steps) return;
  Shrinkage& shrinkage = *run.shrinkage;
  const Index index = run.steps_done / shrinkage.cycles();
  const Index cycle = run.steps_done++ % shrinkage.cycles();
  const std::vector<int>& axes = run.setup.layout.axes();
  const Tensor signal = signal_in(run.input, axes, index);
  const Interval rows = axes[0] == 0 ? rows_in(run.denoised) : Interval{0, signal.shape(0)};
  const Tensor place = signal_in(run.denoised, axes, index).as_part(0, rows.begin, signal.shape(0));

  const bool is_in_place = run.kernels.is_host() && place.is_dense();
  if (!is_in_place && !run.result.storage) run.result = shrinkage.allocate_result();
  const DeviceTensor result = is_in_place ? DeviceTensor{place, nullptr} : run.result;
  if (cycle == 0) {
    shrinkage.load_signal(signal, run.alpha ? signal_in(run.alpha, axes, index) : Tensor());
  }
  shrinkage.run_cycle(cycle, result.view);
  if (cycle + 1 < shrinkage.cycles()) return;

  if (!is_in_place || run.setup.to_input_units != ScaleAndClip{}) {
    convert(run.kernels, run.kernels.to_host(result).view, place, run.setup.to_input_units);
  }
  shrinkage.restore_excluded(place);
}

std::vector<Metric> Denoise::final_metrics() const {
  Communicator& ranks = context_.communicator();
  MeanMetrics mean;
  for (const MeanMetrics& part : all_gather(ranks, run_->shrinkage->mean_metrics()))
    mean.include(part);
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
