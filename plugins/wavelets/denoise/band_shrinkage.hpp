// Shrinkage of one signal in any Decomposition, with noise that may differ by band or by place.
#pragma once

#include <wavelets/denoise/denoise_options.hpp>
#include <wavelets/denoise/neighbourhoods.hpp>
#include <wavelets/denoise/noise_level.hpp>

namespace weft::wavelets {

/// The noise of one signal.
struct NoiseModel {
  std::optional<double> sigma;  ///< Of white noise. Without it, each band's is measured.
  double strength = 1;          ///< It multiplies the deviation that the rules take.
  Tensor variances{};           ///< If given, it multiplies the variance at each sample.
  double typical_variance = 1;  ///< The median of those.
};

/// All arrays are this rank's rows of the signal, in the executor's memory.
class BandShrinkage {
 public:
  /// The layout transforms every axis.
  BandShrinkage(const Execution& on, DenoisingTransform transform, const Layout& layout,
                weft_dtype dtype);

  /// Returns the deviation of the noise, which for coloured noise is the bands' root mean square.
  /// For `best`, bivariate shrinkage gives a pilot, whose energies then set a Wiener filter. If the
  /// noise is white and there is a `second` transform, the result is the mean of that filter in
  /// both.
  double denoise(const NoisySamples& samples, const NoiseModel& noise, Method method,
                 Threshold rule, const Tensor& result, const BandShrinkage* second) const;

  /// Replaces the samples of `filled` that are NaN in `marked` by ones that continue the rest.
  void fill_holes(const Tensor& marked, const Tensor& filled) const;

 private:
  /// What is known of a detail band, from the coefficients that no excluded sample touches.
  struct BandStatistics {
    double noise = 0;         ///< The deviation in each part of a coefficient.
    double mean_energy = -1;  ///< Relative to that noise. It is negative until it is known.
  };

  /// A band's noise, as the rules take it.
  struct BandNoise {
    double deviation;
    Tensor variances{};
  };

  [[nodiscard]] Pyramid analyse(const Tensor& signal) const;
  [[nodiscard]] Pyramid analyse_and_measure(const NoisySamples& samples, const NoiseModel& noise,
                                            Method method,
                                            std::vector<BandStatistics>& statistics) const;
  void measure(const Tensor& band, const Subband& about, const NoiseModel& noise, Method method,
               Index least_count, BandStatistics& found) const;

  /// A plane for each level, from 0, or none without a map of the noise.
  [[nodiscard]] Pyramid variances_by_level(const NoiseModel& noise) const;

  /// It is in units of the band's noise.
  [[nodiscard]] double threshold_for(Method method, const Subband& band,
                                     const BandStatistics& statistics, bool has_holes) const;
  void threshold(const Tensor& band, const Subband& about, const BandNoise& noise, Threshold rule,
                 double limit) const;
  void estimate_pilot(const Bands& noisy, const std::vector<BandNoise>& noises,
                      const Tensor& pilot) const;
  void filter_by_pilot(const Bands& pilot, const std::vector<BandNoise>& noises,
                       const Bands& bands) const;
  [[nodiscard]] DeviceTensor wiener_filtered(const Tensor& signal, const NoiseModel& noise,
                                             const Tensor& pilot) const;

  Execution on_;
  weft_dtype dtype_;
  std::unique_ptr<Decomposition> decomposition_;
  Neighbourhoods neighbourhoods_;
};

}  // namespace weft::wavelets
