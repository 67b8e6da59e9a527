#include <wavelets/denoise/shrinkage.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/transforms/inverse.hpp>

namespace weft::wavelets {

Shrinkage::Shrinkage(Kernels& kernels, Communicator& ranks, const Layout& layout, weft_dtype dtype,
                     const ShrinkageOptions& options, double scale, bool corrects_inverse)
    : kernels_(kernels),
      ranks_(ranks),
      layout_(layout),
      dtype_(dtype),
      options_(options),
      scale_(scale),
      corrects_inverse_(corrects_inverse),
      cascade_(kernels, ranks, layout, dtype),
      pyramid_(cascade_.allocate_bands()) {}

void Shrinkage::load_signal(const Tensor& whole, const Tensor& alpha) {
  signal_ = filled_ = {};
  excluded_ = ExcludedSamples(whole, alpha);
  // The search is slow, so a dry run skips it, and the arena grows if there are flat regions.
  if (!options_.sigma && !options_.keep && !kernels_.is_dry_run())
    excluded_.exclude_flat_regions(kernels_, ranks_);
  const Interval rows = own_rows(ranks_, whole.shape(0));
  if (!alpha && !excluded_.has_flat_regions()) {
    signal_ = to_device_as(kernels_, whole.rows(rows.begin, rows.size()), dtype_, scale_);
    if (whole.dtype().code != WEFT_FLOAT ||
        sum_over(ranks_, kernels_.energy(signal_.view, 0)).count == whole.size())
      return;
    signal_ = {};
  }
  signal_ = allocate_rows(kernels_, Storage::host_scratch, dtype_, whole.shape(), rows);
  filled_ = allocate_rows(kernels_, Storage::host_scratch, dtype_, whole.shape(), rows);
  excluded_.fill(kernels_, scale_, signal_.view, filled_.view);
  if (kernels_.is_host()) return;
  signal_ = to_device_as(kernels_, signal_.view, dtype_);
  filled_ = to_device_as(kernels_, filled_.view, dtype_);
}

void Shrinkage::restore_excluded(const Tensor& result) const {
  if (has_excluded()) excluded_.restore(kernels_, result);
}

// Cycle spinning (Coifman and Donoho): the mean over circular shifts, in which the artefacts of the
// sampling grid cancel.
void Shrinkage::run_cycle(Index cycle, const Tensor& result) {
  if (cycles() == 1) return shrink_once(signal_.view, filled_.view, result);
  const Index per_axis = options_.shifts + 1;
  const std::array shifts{cycle % per_axis, cycle / per_axis % per_axis,
                          cycle / per_axis / per_axis};
  const DeviceTensor shifted = allocate_result();
  const DeviceTensor shifted_filled = has_excluded() ? allocate_result() : DeviceTensor{};
  roll(signal_.view, shifted.view, shifts, 1, false);
  if (has_excluded()) roll(filled_.view, shifted_filled.view, shifts, 1, false);
  shrink_once(shifted.view, shifted_filled.view, shifted.view);
  roll(shifted.view, result, {-shifts[0], -shifts[1], -shifts[2]},
       1 / static_cast<double>(cycles()), cycle > 0);
}

// Statistics come from the coefficients that no excluded sample touches, since filled samples have
// no noise.
void Shrinkage::shrink_once(const Tensor& signal, const Tensor& filled, const Tensor& result) {
  const Bands& bands = pyramid_.bands;
  if (options_.keep) {
    cascade_.decompose(filled ? filled : signal, bands);
    mean_metrics_.include({0, keep_largest(*options_.keep), 1});
  } else {
    cascade_.decompose(signal, bands);
    double sigma = options_.sigma ? *options_.sigma * scale_ : estimate_sigma(signal, filled);
    std::vector<std::optional<double>> thresholds(bands.size());
    for (std::size_t i = 1; i < bands.size() && sigma > 0; ++i)
      thresholds[i] = threshold_for(i, sigma);
    if (filled) cascade_.decompose(filled, bands);
    for (std::size_t i = 1; i < bands.size() && sigma > 0; ++i) {
      if (!thresholds[i]) thresholds[i] = threshold_for(i, sigma);
      kernels_.shrink(bands[i], options_.threshold, thresholds[i].value_or(0));
    }
    mean_metrics_.include({sigma / scale_, 0, 1});
  }
  cascade_.reconstruct(bands, result);
  if (corrects_inverse_) correct_inverse(kernels_, ranks_, cascade_, result);
}

// Donoho and Johnstone: the finest diagonal details are nearly all noise. With a long filter,
// excluded samples may touch most of those details, and then Haar's are used, which they touch
// least.
double Shrinkage::estimate_sigma(const Tensor& signal, const Tensor& filled) {
  constexpr double median_of_unit_noise = 0.6744897501960817;
  if (layout_.levels() == 0) return 0;
  RankedMagnitudes own(kernels_, ranks_, {pyramid_.bands.back()});
  if (!filled || 2 * own.count() >= volume(layout_.bands().back().shape))
    return own.median() / median_of_unit_noise;

  const Layout haar(layout_.shape(), layout_.axes(), FilterBank::named("haar"), Mode::symmetric, 1);
  Cascade cascade(kernels_, ranks_, haar, dtype_);
  const Pyramid pyramid = cascade.allocate_bands();
  cascade.decompose(signal, pyramid.bands);
  RankedMagnitudes clear(kernels_, ranks_, {pyramid.bands.back()});
  if (excluded_.has_flat_regions() && !excluded_.has_chance_runs()) {
    // Noise fills areas. Thin marks on a flat background, such as text, are not noise.
    const Index samples = sum_over(ranks_, kernels_.energy(signal, 0)).count;
    if (4 * clear.count() * haar.keys() <= samples) return 0;
  }
  if (clear.count() > 0) return clear.median() / median_of_unit_noise;
  cascade.decompose(filled, pyramid.bands);
  return RankedMagnitudes(kernels_, ranks_, {pyramid.bands.back()}).median() / median_of_unit_noise;
}

//   VisuShrink   t = sigma sqrt(2 ln P)
//   BayesShrink  t = sigma^2 / sqrt(mean(c^2) - sigma^2)
// BayesShrink is computed in units of sigma, and gives nothing if too few coefficients are finite.
// It has not seen the edges beside excluded samples, so if there are any, VisuShrink's threshold
// caps it.
std::optional<double> Shrinkage::threshold_for(std::size_t band, double sigma) {
  const double universal =
      sigma * std::sqrt(2 * std::log(static_cast<double>(volume(layout_.shape()))));
  if (options_.method == Method::visu) return universal;
  const Energy energy = sum_over(ranks_, kernels_.energy(pyramid_.bands[band], 1 / sigma));
  if (energy.count < lesser<Index>(32, volume(layout_.bands()[band].shape))) return std::nullopt;
  const double variance = energy.sum_of_squares / static_cast<double>(energy.count);
  const double bayes =
      sigma / std::sqrt(greater(variance - 1, std::numeric_limits<double>::epsilon()));
  return has_excluded() ? lesser(bayes, universal) : bayes;
}

double Shrinkage::keep_largest(double fraction) {
  double all = 0;
  for (const Band& band : layout_.bands()) all += static_cast<double>(volume(band.shape));
  RankedMagnitudes magnitudes(kernels_, ranks_, pyramid_.bands);
  const auto kept = lesser<Index>(std::llround(fraction * all), magnitudes.count());
  const auto [least, dropped] =
      kept > 0
          ? magnitudes.at(magnitudes.count() - kept)
          : RankedMagnitudes::Ranked{std::numeric_limits<double>::infinity(), magnitudes.count()};
  for (const Tensor& band : pyramid_.bands) kernels_.shrink(band, Threshold::hard, least);
  return static_cast<double>(magnitudes.count() - dropped) / all;
}

void Shrinkage::roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts,
                     double weight, bool adds) {
  DeviceTensor rows{from, nullptr};
  if (ranks_.ranks() > 1) {
    rows = fetch_rows(kernels_, ranks_, from, rows_in(to).shifted(-std::exchange(shifts[0], 0)),
                      [&](Index row) { return Extension{modulo(row, layout_.shape()[0])}; });
  }
  kernels_.roll(rows.view, to, shifts, weight, adds);
}

void MeanMetrics::include(const MeanMetrics& more) {
  count += more.count;
  const double weight =
      static_cast<double>(more.count) / static_cast<double>(greater<Index>(count, 1));
  sigma += (more.sigma - sigma) * weight;
  kept += (more.kept - kept) * weight;
}

}  // namespace weft::wavelets
