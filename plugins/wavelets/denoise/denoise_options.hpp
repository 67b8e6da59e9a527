// The options that choose how to denoise.
#pragma once

#include <wavelets/transforms/options.hpp>

namespace weft::wavelets {

enum class Method : std::uint8_t { bayes, visu, best };
enum class DenoisingTransform : std::uint8_t { dwt, swt, dtcwt, starlet, wpt };
enum class NoiseKind : std::uint8_t { white, photon, coloured };

struct DenoiseOptions : TransformOptions {
  Method method = Method::bayes;
  Threshold threshold = Threshold::soft;
  std::optional<double> sigma;
  double strength = 1;
  std::optional<double> luma, chroma;
  std::optional<DenoisingTransform> transform;
  NoiseKind noise = NoiseKind::white;
  std::optional<double> gain;
  double offset = 0;
  Data noise_map;
  bool fills_holes = false;
  std::optional<double> keep;
  int shifts = 0;

  /// Whether they ask only for what Shrinkage does, which gives scikit-image's numbers.
  [[nodiscard]] bool are_classic() const {
    return method != Method::best && !luma && !chroma && noise == NoiseKind::white && !noise_map &&
           !fills_holes && transform.value_or(DenoisingTransform::dwt) == DenoisingTransform::dwt;
  }

  /// Flat regions would bias an estimate of the noise. But a hole in one must be filled from it.
  [[nodiscard]] bool excludes_flat_regions() const {
    return !sigma && !keep && !noise_map && noise != NoiseKind::photon && !fills_holes;
  }

  /// The number of shifts at which a signal of so many axes is shrunk.
  [[nodiscard]] Index cycles(int axis_count) const { return volume(Shape(axis_count, shifts + 1)); }

  /// Throws InputError for options that do not go together.
  void check() const;

  /// The transform that is given, or else the method's own for a signal of so many axes.
  [[nodiscard]] DenoisingTransform transform_for(int axis_count) const;

  /// The input's axes, with the levels and the wavelet for that transform. Throws InputError.
  [[nodiscard]] Layout choose_layout(const Data& input) const;
};

/// The running means of two metrics, over all signals and shifts so far.
struct MeanMetrics {
  double sigma = 0, kept = 0;
  Index count = 0;

  void include(const MeanMetrics& more) {
    count += more.count;
    const double weight =
        static_cast<double>(more.count) / static_cast<double>(greater<Index>(count, 1));
    sigma += (more.sigma - sigma) * weight;
    kept += (more.kept - kept) * weight;
  }
};

}  // namespace weft::wavelets
