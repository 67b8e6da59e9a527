#include <wavelets/denoise/shrinkage.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/steps/correction.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

/// Stands for a threshold that has not been found yet.
constexpr double no_threshold = -1;

/// The layout's bands from number `first` on, one after the other in the memory of a dense array.
/// There are none if they do not fit.
Bands bands_within(const Tensor& memory, const Layout& layout, std::size_t first) {
  const Tensor flat(memory.bytes(), memory.dtype(), {memory.size()});
  Bands bands;
  Index start = 0;
  for (const Band& band : std::span(layout.bands()).subspan(first)) {
    if (start + volume(band.shape) > flat.size()) return {};
    bands.emplace_back(flat.slice(0, start, 1).bytes(), flat.dtype(), band.shape);
    start += round_up(volume(band.shape), 16);
  }
  return bands;
}

Layout finest_level_of(const Layout& layout) { return layout.over(layout.shape(), 1); }
Layout coarser_levels_of(const Layout& layout) {
  return layout.over(layout.shape_of(1, 0), layout.levels() - 1);
}

}  // namespace

Shrinkage::Shrinkage(Kernels& kernels, Communicator& ranks, Layout layout, weft_dtype dtype,
                     const DenoiseOptions& options, double scale, bool corrects_inverse)
    : kernels_(kernels),
      ranks_(ranks),
      layout_(std::move(layout)),
      signals_(signals_in(layout_)),
      dtype_(dtype),
      options_(options),
      scale_(scale),
      corrects_inverse_(corrects_inverse),
      cascade_(kernels, ranks, layout_, dtype) {}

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
void Shrinkage::shrink_once(const NoisySamples& signals, const Tensor& result,
                            MeanMetrics& metrics) {
  if (can_shrink_in_result(signals, result)) return shrink_in_result(signals, result, metrics);
  const Pyramid pyramid = cascade_.allocate_bands();
  const Bands& bands = pyramid.bands;
  if (options_.keep) {
    cascade_.decompose(signals.without_holes(), bands);
    keep_largest(bands, *options_.keep, metrics);
  } else {
    cascade_.decompose(signals.marked, bands);
    const std::vector<double> sigmas = choose_sigmas(signals, bands.back(), metrics);
    std::vector thresholds(bands.size(), std::vector(signals_, no_threshold));
    for (std::size_t i = 1; i < bands.size() && signals.filled; ++i)
      find_thresholds(signals.origin, bands[i], sigmas, thresholds[i]);
    if (signals.filled) cascade_.decompose(signals.filled, bands);
    for (std::size_t i = 1; i < bands.size(); ++i) {
      find_thresholds(signals.origin, bands[i], sigmas, thresholds[i]);
      std::ranges::replace(thresholds[i], no_threshold, 0);
      shrink(bands[i], options_.threshold, thresholds[i]);
    }
  }
  cascade_.reconstruct(bands, result);
  if (corrects_inverse_) correct_inverse(kernels_, ranks_, cascade_, result, signals_);
}

bool Shrinkage::can_shrink_in_result(const NoisySamples& signals, const Tensor& result) const {
  constexpr Index least_samples = 1 << 20;  // A smaller signal's memory is not worth the time.
  return kernels_.is_host() && ranks_.ranks() == 1 && signals_ == 1 && layout_.levels() > 0 &&
         result.size() >= least_samples && !options_.keep && !corrects_inverse_ &&
         !signals.filled && options_.shifts == 0 && signals.marked.bytes() != result.bytes() &&
         !bands_within(result, finest_level_of(layout_), 1).empty() &&
         !bands_within(result, coarser_levels_of(layout_), 0).empty();
}

// The same numbers with less memory. The result's array first holds the finest details, to measure
// them, and then the coarser levels. The finest details are computed again, a strip at a time.
void Shrinkage::shrink_in_result(const NoisySamples& signal, const Tensor& result,
                                 MeanMetrics& metrics) {
  const Layout finest = finest_level_of(layout_);
  const Layout coarser = coarser_levels_of(layout_);
  Cascade outer(kernels_, ranks_, finest, dtype_);
  Cascade inner(kernels_, ranks_, coarser, dtype_);
  const DeviceTensor approximation = inner.allocate_signal();

  Bands bands = bands_within(result, finest, 1);
  bands.insert(bands.begin(), approximation.view);
  outer.decompose(signal.marked, bands);
  const std::vector<double> sigmas = choose_sigmas(signal, bands.back(), metrics);
  const auto threshold_of = [&](const Tensor& band) {
    std::vector threshold{no_threshold};
    find_thresholds(signal.origin, band, sigmas, threshold);
    return greater(threshold[0], 0.0);
  };
  std::vector<double> finest_thresholds(bands.size());
  for (std::size_t key = 1; key < bands.size(); ++key)
    finest_thresholds[key] = threshold_of(bands[key]);

  bands = bands_within(result, coarser, 0);
  inner.decompose(approximation.view, bands);
  for (std::size_t i = 1; i < bands.size(); ++i)
    kernels_.shrink(bands[i], options_.threshold, threshold_of(bands[i]));
  inner.reconstruct(bands, approximation.view);

  outer.change_in_strips(signal.marked, approximation.view, result,
                         [&](int key, const Tensor& strip) {
                           kernels_.shrink(strip, options_.threshold, finest_thresholds[key]);
                         });
}

std::vector<double> Shrinkage::choose_sigmas(const NoisySamples& signals, const Tensor& diagonal,
                                             MeanMetrics& metrics) {
  std::vector<double> sigmas = options_.sigma
                                   ? std::vector(signals_, *options_.sigma * scale_)
                                   : estimate_sigmas(kernels_, ranks_, layout_, diagonal, signals);
  for (double& sigma : sigmas) {
    metrics.include({sigma / scale_, 0, 1});
    sigma *= options_.strength;
  }
  return sigmas;
}

//   VisuShrink   t = sigma sqrt(2 ln P)
//   BayesShrink  t = sigma^2 / sqrt(mean(c^2) - sigma^2)
// BayesShrink is computed in units of sigma, and gives nothing if too few coefficients are finite.
// It has not seen the edges beside excluded samples, so if there are any, VisuShrink's threshold
// caps it.
void Shrinkage::find_thresholds(const NoisySignals& noisy, const Tensor& band,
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

  const std::vector<Energy> found = energies(kernels_, ranks_, band, scales);
  const auto enough = lesser<Index>(32, volume(whole_shape(band)) / signals_);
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

void Shrinkage::keep_largest(const Bands& bands, double fraction, MeanMetrics& metrics) {
  Index all = 0;
  for (const Band& band : layout_.bands()) all += volume(band.shape) / signals_;
  const Index wanted = std::llround(fraction * static_cast<double>(all));
  std::vector<double> thresholds;
  for (const Selection& least :
       select(kernels_, ranks_, bands, signals_, greater<Index>(wanted, 1))) {
    const Index kept = wanted > 0 ? least.count - least.smaller : 0;
    thresholds.push_back(kept > 0 ? least.value : std::numeric_limits<double>::infinity());
    metrics.include({0, static_cast<double>(kept) / static_cast<double>(all), 1});
  }
  for (const Tensor& band : bands) shrink(band, Threshold::hard, thresholds);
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

}  // namespace weft::wavelets
