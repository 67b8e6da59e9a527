// The ranks divide the scales, and each step of a run is one piece.
#include <wavelets/continuous/cwt.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/continuous/cwt_run.hpp>
#include <wavelets/continuous/scalogram.hpp>

namespace weft::wavelets {
namespace continuous {
namespace {

class Cwt final : public Transform {
 public:
  using Arguments = CwtArguments;

  Cwt(Arguments& arguments, Context& context, Kernels& kernels)
      : arguments_(arguments), context_(context), kernels_(kernels) {
    arguments.check();  // Bad options are refused before any file is read.
  }

  void start() override {
    run_.reset();  // The host can then reuse the outputs' memory.
    published_.clear();
    is_result_published_ = false;
    input_ = {};
    setup_ = std::make_unique<Setup>(arguments_);
    input_ = readable_on_host(kernels_, arguments_.input.tensor);
    CwtRun::Request request = make_request();
    reserve_for(request);  // A job that does not fit is refused before its input is searched.
    const ValueRange range = range_of(input_.view.as_real());
    request.largest = greater(-range.least, range.most);
    check_input(request.largest, range.are_all_finite);
    if (!range.are_all_finite && request.keeping == CwtRun::Keeping::on_device) {
      request.keeping = CwtRun::Keeping::on_host;
      reserve_for(request);
    }
    run_ = std::make_unique<CwtRun>(kernels_, *setup_, request);
  }

  Progress step() override {
    run_->step();
    if (run_->fraction_done() < 1) return {.fraction = run_->fraction_done(), .metrics = {}};
    publish();
    return {.done = true,
            .fraction = 1,
            .metrics = kernels_.metrics({{"scales", static_cast<double>(setup_->scales.size())}})};
  }

  void publish() override {
    if (run_->fraction_done() == 1 && is_result_published_) return;
    is_result_published_ = run_->fraction_done() == 1;
    published_.clear();
    const Tensor coefficients = hold(run_->coefficients());
    arguments_.coefficients.tensor = coefficients;
    arguments_.output.arrays.clear();
    if (coefficients) {
      arguments_.output.arrays = {{"coefficients", coefficients},
                                  {"scales", own_list(&Scale::scale)},
                                  {"frequencies", own_list(&Scale::frequency)},
                                  {"cone", own_list(&Scale::cone)}};
    }
    arguments_.output.attributes = arguments_.coefficients.attributes = attributes();
    const std::optional<MeanPower>& power = run_->power();
    arguments_.picture.tensor = power ? draw(*power) : Tensor();
  }

  std::vector<Metric> apply() override { return run().metrics; }

 private:
  [[nodiscard]] Interval rows() const {
    return own_rows(context_.communicator(), std::ssize(setup_->scales));
  }

  /// Throws InputError if a block's sum might overflow, or for NaNs that may not spread.
  void check_input(double largest, bool is_finite) const {
    const bool is_single = setup_->real_dtype.bits == 32;
    if (const double limit = is_single ? 1e24 : 1e290; largest > limit) {
      throw InputError(concat("the input has numbers beyond ", limit, ", which might overflow; ",
                              is_single ? "give --precision float64" : "scale it down"));
    }
    if (is_finite || arguments_.spreads_nans) return;
    throw InputError(
        "the input has missing samples (NaN, nodata or BLANK) or infinities, and each would wipe "
        "out the coefficients around it; fill them first, or give --spread-nans");
  }

  [[nodiscard]] CwtRun::Request make_request() const {
    using Keeping = CwtRun::Keeping;
    CwtRun::Request request{.input = input_.view,
                            .rows = rows(),
                            .ranks = context_.communicator().ranks(),
                            .keeping = Keeping::nothing,
                            .draws = arguments_.picture.is_wanted};
    const bool may_stay = request.ranks == 1 && !request.draws;
    for (const Data* form : {&arguments_.output, &arguments_.coefficients}) {
      if (!form->is_wanted || request.keeping == Keeping::on_host) continue;
      const bool stays = may_stay && kernels_.leaves_on_device(*form);
      request.keeping = stays ? Keeping::on_device : Keeping::on_host;
    }
    if (request.keeping == Keeping::nothing && !request.draws) request.keeping = Keeping::on_host;
    return request;
  }

  // Every piece allocates no more than the first does.
  void reserve_for(const CwtRun::Request& request) {
    const Setup& setup = *setup_;
    try {
      kernels_.reserve_for({}, [&](Kernels& dry_run) { CwtRun(dry_run, setup, request).step(); });
    } catch (const InputError& refusal) {
      throw InputError(concat(refusal.what(), ". The coefficients are ", join(setup.shape(), "x"),
                              "; a larger --step, a narrower --band, or fewer or smaller --scales "
                              "need less, and so does a picture alone"));
    }
  }

  Tensor hold(const DeviceTensor& array) { return published_.emplace_back(array).view; }

  /// One property of each of this rank's scales.
  Tensor own_list(double Scale::* property) {
    const Tensor list = hold(allocate_rows(kernels_, Storage::host_output, dtype_of<double>(),
                                           {std::ssize(setup_->scales)}, rows()));
    for (Index i = 0; i < list.size(); ++i)
      list.data<double>()[i] = setup_->scales[rows().begin + i].*property;
    return list;
  }

  /// Rank 0 returns the whole picture, and the others return none of its rows.
  Tensor draw(const MeanPower& own) {
    Communicator& ranks = context_.communicator();
    const std::vector<double> power = concatenate(ranks, own.means());
    const Shape shape = scalogram_shape();
    const bool is_first = ranks.rank() == 0;
    const Tensor picture =
        hold(allocate_rows(kernels_, Storage::host_output, dtype_of<std::uint8_t>(), shape,
                           {is_first ? 0 : shape[0], shape[0]}));
    if (is_first) draw_scalogram(*setup_, arguments_.wavelet, power, picture);
    return picture;
  }

  [[nodiscard]] Options attributes() const {
    const Shape& shape = setup_->input_shape;
    Options all{{"format", "weft-cwt"},
                {"version", 1},
                {"wavelet", arguments_.wavelet},
                {"method", arguments_.method == MethodName::pywt ? "pywt" : "accurate"},
                {"axis", setup_->axis},
                {"step", setup_->step},
                {"shape", Value::List(shape.begin(), shape.end())}};
    if (const auto& rate = setup_->sample_rate) all.emplace_back("sample-rate", *rate);
    if (const auto& bounds = arguments_.bounds)
      all.emplace_back("bounds", Value::List(bounds->begin(), bounds->end()));
    if (const auto& resolution = arguments_.resolution) all.emplace_back("resolution", *resolution);
    all.emplace_back("source", attributes_of(arguments_.input));
    return all;
  }

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  DeviceTensor input_;
  std::unique_ptr<Setup> setup_;
  std::unique_ptr<CwtRun> run_;
  std::vector<DeviceTensor> published_;
  bool is_result_published_ = false;
};

}  // namespace
}  // namespace continuous

void add_cwt(const Operations<Kernels>& operations) {
  operations.add<continuous::Cwt>("cwt", "Finds a signal's frequencies over time, with wavelets");
}

}  // namespace weft::wavelets
