#include <wavelets/denoise/shrinkage.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/transforms/correction.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

/// Stands for a threshold that has not been found yet.
constexpr double no_threshold = -1;

}  // namespace

Shrinkage::Shrinkage(Kernels& kernels, Communicator& ranks, Layout layout, weft_dtype dtype,
                     const ShrinkageOptions& options, double scale, bool corrects_inverse)
    : kernels_(kernels),
      ranks_(ranks),
      layout_(std::move(layout)),
      signals_(std::ssize(layout_.shape()) > layout_.rank() ? layout_.shape().back() : 1),
      dtype_(dtype),
      options_(options),
      scale_(scale),
      corrects_inverse_(corrects_inverse),
      cascade_(kernels, ranks, layout_, dtype),
      pyramid_(cascade_.allocate_bands()) {}

// Cycle spinning (Coifman and Donoho): the mean over circular shifts, in which the artefacts of the
// sampling grid cancel.
void Shrinkage::run_cycle(const NoisySignals& noisy, Index cycle, const Tensor& result,
                          MeanMetrics& metrics) {
  const Index cycles = options_.cycles(layout_.rank());
  if (cycles == 1) return shrink_once({noisy, noisy.marked(), noisy.filled()}, result, metrics);
  const Index per_axis = options_.shifts + 1;
  const std::array shifts{cycle % per_axis, cycle / per_axis % per_axis,
                          cycle / per_axis / per_axis};
  const DeviceTensor marked = allocate_result();
  const DeviceTensor filled = noisy.filled() ? allocate_result() : DeviceTensor{};
  roll(noisy.marked(), marked.view, shifts, 1, false);
  if (noisy.filled()) roll(noisy.filled(), filled.view, shifts, 1, false);
  shrink_once({noisy, marked.view, filled.view}, marked.view, metrics);
  roll(marked.view, result, {-shifts[0], -shifts[1], -shifts[2]}, 1 / static_cast<double>(cycles),
       cycle > 0);
}

// Statistics come from the coefficients that no excluded sample touches, since filled samples have
// no noise.
void Shrinkage::shrink_once(const Shifted& signals, const Tensor& result, MeanMetrics& metrics) {
  const Bands& bands = pyramid_.bands;
  if (options_.keep) {
    cascade_.decompose(signals.filled ? signals.filled : signals.marked, bands);
    keep_largest(*options_.keep, metrics);
  } else {
    cascade_.decompose(signals.marked, bands);
    const std::vector<double> sigmas =
        options_.sigma ? std::vector(signals_, *options_.sigma * scale_) : estimate_sigmas(signals);
    std::vector thresholds(bands.size(), std::vector(signals_, no_threshold));
    for (std::size_t i = 1; i < bands.size() && signals.filled; ++i)
      find_thresholds(signals.noisy, i, sigmas, thresholds[i]);
    if (signals.filled) cascade_.decompose(signals.filled, bands);
    for (std::size_t i = 1; i < bands.size(); ++i) {
      find_thresholds(signals.noisy, i, sigmas, thresholds[i]);
      std::ranges::replace(thresholds[i], no_threshold, 0);
      shrink(bands[i], options_.threshold, thresholds[i]);
    }
    for (const double sigma : sigmas) metrics.include({sigma / scale_, 0, 1});
  }
  cascade_.reconstruct(bands, result);
  if (corrects_inverse_) correct_inverse(kernels_, ranks_, cascade_, result, signals_);
}

// Donoho and Johnstone: the finest diagonal details are nearly all noise. With a long filter,
// excluded samples may touch most of those details, and then Haar's are used, which they touch
// least.
std::vector<double> Shrinkage::estimate_sigmas(const Shifted& signals) {
  std::vector<double> sigmas(signals_);
  if (layout_.levels() == 0) return sigmas;
  std::vector<Selection> found = medians(kernels_, ranks_, pyramid_.bands.back(), signals_);
  const Index details = volume(layout_.bands().back().shape) / signals_;
  std::vector<Index> mostly_touched;
  for (Index i = 0; i < signals_; ++i) {
    if (signals.noisy.has_excluded(i) && 2 * found[i].count < details) mostly_touched.push_back(i);
  }
  if (!mostly_touched.empty()) use_haar_medians(signals, std::move(mostly_touched), found);
  for (Index i = 0; i < signals_; ++i) sigmas[i] = found[i].value / median_of_unit_noise;
  return sigmas;
}

void Shrinkage::use_haar_medians(const Shifted& signals, std::vector<Index> which,
                                 std::vector<Selection>& found) {
  const Layout haar(layout_.shape(), layout_.axes(), FilterBank::named("haar"), Mode::symmetric, 1);
  Cascade cascade(kernels_, ranks_, haar, dtype_);
  const Pyramid pyramid = cascade.allocate_bands();
  const auto measure = [&](const Tensor& samples) {
    cascade.decompose(samples, pyramid.bands);
    const std::vector<Selection> all = medians(kernels_, ranks_, pyramid.bands.back(), signals_);
    for (const Index i : which) found[i] = all[i];
  };
  measure(signals.marked);

  // Noise fills areas. Thin marks on a flat background, such as text, are not noise.
  const auto may_be_drawing = [&](Index i) { return signals.noisy.may_be_drawing(i); };
  if (std::ranges::any_of(which, may_be_drawing)) {
    const std::vector<Energy> included =
        energies(kernels_, ranks_, signals.marked, std::vector<double>(signals_));
    const auto is_drawing = [&](Index i) {
      return may_be_drawing(i) && 4 * found[i].count * haar.keys() <= included[i].count;
    };
    for (const Index i : which) found[i].value = is_drawing(i) ? 0 : found[i].value;
    std::erase_if(which, is_drawing);
  }
  std::erase_if(which, [&](Index i) { return found[i].count > 0; });
  if (!which.empty()) measure(signals.filled);
}

//   VisuShrink   t = sigma sqrt(2 ln P)
//   BayesShrink  t = sigma^2 / sqrt(mean(c^2) - sigma^2)
// This sets the thresholds that are still missing. BayesShrink is computed in units of sigma, and
// gives nothing if too few coefficients are finite. It has not seen the edges beside excluded
// samples, so if there are any, VisuShrink's threshold caps it.
void Shrinkage::find_thresholds(const NoisySignals& noisy, std::size_t band,
                                const std::vector<double>& sigmas,
                                std::vector<double>& thresholds) {
  const Index samples = volume(layout_.shape()) / signals_;
  const double universal = std::sqrt(2 * std::log(static_cast<double>(samples)));
  std::vector<double> scales(signals_);
  for (Index i = 0; i < signals_; ++i) {
    if (options_.method == Method::visu || sigmas[i] == 0) {
      thresholds[i] = sigmas[i] * universal;
    } else {
      scales[i] = 1 / sigmas[i];
    }
  }
  if (std::ranges::find(thresholds, no_threshold) == thresholds.end()) return;

  const std::vector<Energy> found = energies(kernels_, ranks_, pyramid_.bands[band], scales);
  const auto enough = lesser<Index>(32, volume(layout_.bands()[band].shape) / signals_);
  for (Index i = 0; i < signals_; ++i) {
    if (thresholds[i] != no_threshold || found[i].count < enough) continue;
    const double variance = found[i].sum_of_squares / static_cast<double>(found[i].count);
    const double bayes =
        sigmas[i] / std::sqrt(greater(variance - 1, std::numeric_limits<double>::epsilon()));
    thresholds[i] = noisy.has_excluded(i) ? lesser(bayes, sigmas[i] * universal) : bayes;
  }
}

void Shrinkage::shrink(const Tensor& band, Threshold rule, const std::vector<double>& thresholds) {
  if (signals_ == 1) return kernels_.shrink(band, rule, thresholds[0]);
  visit_float_type(dtype_, [&]<class T>(T) {
    std::vector<T> rounded(signals_);
    for (Index i = 0; i < signals_; ++i) rounded[i] = threshold_as<T>(thresholds[i]);
    kernels_.shrink_columns(band, rule, kernels_.put(rounded).data());
  });
}

void Shrinkage::keep_largest(double fraction, MeanMetrics& metrics) {
  Index all = 0;
  for (const Band& band : layout_.bands()) all += volume(band.shape) / signals_;
  const Index wanted = std::llround(fraction * static_cast<double>(all));
  std::vector<double> thresholds;
  for (const Selection& least :
       select(kernels_, ranks_, pyramid_.bands, signals_, greater<Index>(wanted, 1))) {
    const Index kept = wanted > 0 ? least.count - least.smaller : 0;
    thresholds.push_back(kept > 0 ? least.value : std::numeric_limits<double>::infinity());
    metrics.include({0, static_cast<double>(kept) / static_cast<double>(all), 1});
  }
  for (const Tensor& band : pyramid_.bands) shrink(band, Threshold::hard, thresholds);
}

void Shrinkage::roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts,
                     double weight, bool adds) {
  DeviceTensor rows{from, nullptr};
  if (ranks_.ranks() > 1) {
    rows = fetch_rows(kernels_, ranks_, from, rows_in(to).shifted(-std::exchange(shifts[0], 0)),
                      [&](Index row) { return Extension{modulo(row, layout_.shape()[0])}; });
  }
  // A batch's last axis is merged into the one before it.
  Shape shape = to.shape();
  shape.resize(layout_.rank());
  shape.back() *= signals_;
  shifts[layout_.rank() - 1] *= signals_;
  kernels_.roll({rows.view.bytes(), dtype_, shape}, {to.bytes(), dtype_, shape}, shifts, weight,
                adds);
}

void MeanMetrics::include(const MeanMetrics& more) {
  count += more.count;
  const double weight =
      static_cast<double>(more.count) / static_cast<double>(greater<Index>(count, 1));
  sigma += (more.sigma - sigma) * weight;
  kept += (more.kept - kept) * weight;
}

}  // namespace weft::wavelets
