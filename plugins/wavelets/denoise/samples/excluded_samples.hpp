// The samples that denoising ignores, and that come out as they went in: NaNs, infinities,
// transparent pixels, and flat regions that hold no noise, such as padding or clipped highlights.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/kernels.hpp>

#include <cstdint>
#include <vector>

namespace weft::wavelets {

/// The excluded samples of one signal in host memory, which has up to three axes.
class ExcludedSamples {
 public:
  /// A flat region has at least this many equal samples in a row.
  static constexpr Index shortest_flat_run = 8;

  /// `alpha` has the signal's shape and strides, or is no tensor if no pixel is transparent.
  ExcludedSamples(const Tensor& whole, const Tensor& alpha) : whole_(whole), alpha_(alpha) {}

  /// Excludes the flat regions, if they are large enough to bias the estimate of the noise. All
  /// ranks call it.
  void exclude_flat_regions(Kernels& kernels, Communicator& ranks);
  [[nodiscard]] bool has_flat_regions() const { return !is_flat_.empty(); }

  /// Whether the noise is so faint that it leaves runs of equal samples, as in photon counts.
  [[nodiscard]] bool has_chance_runs() const { return has_chance_runs_; }

  /// `marked` and `filled` hold floats for the same rows of the signal, and are dense or columns of
  /// batches. Both get the samples times `scale`. An excluded sample is NaN in `marked`, and the
  /// mean of the nearest other samples in `filled`.
  void fill(Kernels& kernels, double scale, const Tensor& marked, const Tensor& filled) const;

  /// Copies the excluded samples, and nothing else, into some rows of a result. If
  /// `leaves_holes_filled`, it copies no NaNs and infinities.
  void restore(Kernels& kernels, const Tensor& part, bool leaves_holes_filled) const;

 private:
  Tensor whole_, alpha_;
  std::vector<std::uint8_t> is_flat_;  // A flag for each sample, in row order.
  bool has_chance_runs_ = false;
};

}  // namespace weft::wavelets
