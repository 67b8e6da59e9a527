#include <wavelets/denoise/denoise.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/denoise/holes.hpp>
#include <wavelets/transforms/inverse.hpp>

#include <algorithm>
#include <numeric>

namespace weft::wavelets {
namespace {

/// Signal `index` of an array: its elements along `axes`.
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

Denoise::Denoise(Arguments& arguments, Context& context, Engine& engine)
    : arguments_(arguments), context_(context), engine_(engine) {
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
  Choices choices = arguments_;
  Layout layout = choices.layout_for(input);
  if (alpha_of(input.tensor, input.attributes) && layout.axes().back() + 1 == input.tensor.ndim()) {
    throw InputError(concat("axis ", layout.axes().back(),
                            " would mix alpha with the colours; leave it out of --axes"));
  }
  if (choices.levels || layout.most_levels() == 0) return layout;
  choices.levels = greater(layout.default_levels() - (arguments_.keep ? 0 : 3), 1);
  return choices.layout(input.tensor.shape(), input.attributes);
}

void Denoise::start() {
  run_.reset();
  engine_.transfer_seconds = 0;
  const Tensor& input = arguments_.input.tensor;
  const Layout layout = choose_layout();
  Communicator& ranks = context_.communicator();
  const Interval rows = own_rows(ranks, input.shape(0));
  const Tensor own = input.rows(rows.begin, rows.size());

  // Integers are worked on as scikit-image does it, in float64 and at a full scale of 1. Which
  // details round to exactly zero, and so do not count as noise, depends on that.
  const bool is_integer = input.dtype().code != WEFT_FLOAT;
  const weft_dtype dtype =
      arguments_.dtype_for(layout, is_integer ? dtype_of<double>() : input.dtype());
  Mapping back;
  if (is_integer) {
    const double most = full_scale(input.dtype());
    const bool is_signed =
        input.dtype().code == WEFT_INT && sum_over(ranks, extremes_of(own)).least < 0;
    back = {most, is_signed ? -most - 1 : 0, most};
  }

  DeviceTensor output = allocate_rows(engine_.host_arena(), dtype, input.shape(), rows);
  const int last = input.ndim() - 1;
  const Tensor own_alpha = alpha_of(own, arguments_.input.attributes);
  const bool has_alpha = static_cast<bool>(own_alpha);
  const Index colours = input.shape(last) - (has_alpha ? 1 : 0);
  const auto without_alpha = [&](const Tensor& array) {
    return has_alpha ? array.slice(last, 0, colours) : array;
  };
  if (has_alpha) convert(engine_, own_alpha, output.view.slice(last, colours, 1));

  // Ranks share each signal if the first axis is one of its own, and else take whole ones.
  const bool shares_signals = layout.axes()[0] == 0;
  run_ = std::make_unique<Run>(Run{layout,
                                   single_signal(layout),
                                   without_alpha(shares_signals ? input : own),
                                   back,
                                   {without_alpha(output.view), output.storage}});
  if (has_alpha && on_any_rank(ranks, has_erased_pixels(own_alpha))) {
    run_->alpha = alpha_of(shares_signals ? input : own, arguments_.input.attributes);
  }
  const bool corrects = !arguments_.is_inexact && needs_correction(layout.bank(), dtype, false);
  run_->signals = run_->input.size() / volume(run_->single.shape());
  run_->shrinkage =
      std::make_unique<Shrinkage>(engine_, shares_signals ? ranks : alone_, run_->single, dtype,
                                  arguments_, 1 / back.scale, corrects);
  arguments_.output.tensor = output.view;
  arguments_.output.attributes = attributes_of(arguments_.input);
}

Progress Denoise::step() {
  const Index cycles = run_->shrinkage->cycles();
  const Index steps = run_->signals * cycles;
  if (run_->done < steps) run_cycle(run_->done / cycles, run_->done % cycles);
  if (++run_->done >= steps) return {.done = true, .fraction = 1, .metrics = measure()};
  return {.fraction = static_cast<double>(run_->done) / static_cast<double>(steps), .metrics = {}};
}

std::vector<Metric> Denoise::apply() { return run().metrics; }

void Denoise::run_cycle(Index index, Index cycle) {
  Shrinkage& shrinkage = *run_->shrinkage;
  const std::vector<int>& axes = run_->whole.axes();
  const Tensor signal = signal_in(run_->input, axes, index);
  const Interval rows = axes[0] == 0 ? rows_in(run_->output.view) : Interval{0, signal.shape(0)};
  const Tensor place =
      signal_in(run_->output.view, axes, index).as_part(0, rows.begin, signal.shape(0));

  const bool is_in_place = engine_.is_host() && place.is_dense();
  if (!is_in_place && !run_->result.storage) run_->result = shrinkage.allocate_result();
  const DeviceTensor result = is_in_place ? DeviceTensor{place, nullptr} : run_->result;
  if (cycle == 0)
    shrinkage.load_signal(signal, run_->alpha ? signal_in(run_->alpha, axes, index) : Tensor());
  shrinkage.run_cycle(cycle, result.view);
  if (cycle + 1 < shrinkage.cycles()) return;

  if (!is_in_place || run_->back != Mapping{})
    convert(engine_, unload(engine_, result).view, place, run_->back);
  shrinkage.restore_holes(place);
}

std::vector<Metric> Denoise::measure() const {
  Communicator& ranks = context_.communicator();
  Findings mean;
  for (const Findings& part : all_gather(ranks, run_->shrinkage->findings())) mean.include(part);
  std::vector<Metric> metrics{{"levels", static_cast<double>(run_->whole.levels())}};
  if (arguments_.keep) {
    const Tensor& output = run_->output.view;
    const Tensor original =
        run_->input.rows(rows_in(output).begin - rows_in(run_->input).begin, output.shape(0));
    metrics.insert(metrics.end(),
                   {{"kept", mean.kept}, {"psnr", peak_signal_to_noise(ranks, original, output)}});
  } else {
    metrics.push_back({"sigma", mean.sigma});
  }
  return engine_.metrics(metrics);
}

}  // namespace weft::wavelets
