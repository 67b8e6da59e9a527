// Denoises one signal, or the three colours of one picture, with any of the options that go beyond
// scikit-image's. It fills holes, makes the noise Gaussian, decorrelates the colours, and shrinks.
#pragma once

#include <wavelets/denoise/band_shrinkage.hpp>
#include <wavelets/denoise/samples/sample_maps.hpp>

namespace weft::wavelets {

/// All arrays are this rank's rows of a signal, in the executor's memory.
class ChannelDenoiser {
 public:
  struct Channel {
    NoisySamples samples;
    Tensor deviations;  ///< The map of the noise, in the input's units, or no tensor.
    Tensor result;
    double typical_deviation = 0, greatest_deviation = 0;  ///< run() sets them, from the map.
  };

  /// The layout transforms every axis. The samples have been multiplied by `scale`.
  ChannelDenoiser(const Execution& on, const Layout& layout, weft_dtype dtype,
                  const DenoiseOptions& options, double scale);

  /// The results still have the excluded samples filled in. For photon counts, the metric `sigma`
  /// gets the gain.
  void run(std::vector<Channel> channels, MeanMetrics& metrics) const;

 private:
  [[nodiscard]] Tensor allocate(Pyramid& owner) const;
  void fill_holes(const NoisySamples& samples) const;
  void measure_map(Channel& channel) const;
  [[nodiscard]] PhotonCounts photon_counts(const NoisySamples& samples) const;
  [[nodiscard]] Tensor stabilised(const PhotonCounts& counts, const Tensor& samples,
                                  Pyramid& owner) const;

  /// The channels' noise is Gaussian by now.
  void denoise(const std::vector<Channel>& channels, MeanMetrics& metrics) const;

  /// The deviation of each channel's noise, up to a common factor. It is empty if the channels
  /// are to be denoised apart.
  [[nodiscard]] std::vector<double> relative_noise(const std::vector<Channel>& channels) const;
  void denoise_colours(const std::vector<Channel>& channels, const std::vector<double>& units,
                       MeanMetrics& metrics) const;

  /// Denoises the sum of the channels times `weights`. Returns its noise, in the samples' units.
  [[nodiscard]] double denoise_mixture(std::span<const Channel> channels,
                                       const std::vector<double>& weights, double strength,
                                       const Tensor& result) const;
  [[nodiscard]] std::optional<double> sigma_of(const NoisySamples& samples) const;

  Execution on_;
  Layout layout_;
  weft_dtype dtype_;
  const DenoiseOptions& options_;
  double scale_;
  BandShrinkage shrinkage_;
  std::optional<BandShrinkage> haar_;  // The second transform of `best`.
};

}  // namespace weft::wavelets
