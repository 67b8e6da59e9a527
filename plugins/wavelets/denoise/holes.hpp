// Samples that have no say in denoising, and come out as they went in: NaNs, infinities, erased
// pixels, and flat stretches, such as padding or clipped highlights, which hold no noise.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/engine.hpp>

#include <cstdint>
#include <vector>

namespace weft::wavelets {

/// The holes of one signal in host memory, which has up to three axes.
class Holes {
 public:
  Holes() = default;

  /// `alpha` is like the signal, or no tensor if no pixel is erased.
  Holes(const Tensor& whole, const Tensor& alpha) : whole_(whole), alpha_(alpha) {}

  /// Makes holes of the flat stretches, if they are enough to bias the estimate of the noise. All
  /// ranks call it.
  void find_flat_stretches(Engine& engine, Communicator& ranks);
  [[nodiscard]] bool has_flat_stretches() const { return !is_flat_.empty(); }

  /// Whether the noise is so faint that it leaves runs of equal samples, as in photon counts.
  [[nodiscard]] bool has_chance_runs() const { return has_chance_runs_; }

  /// `marked` and `filled` are dense arrays of floats for the same rows of the signal. Both get the
  /// samples times `scale`. A hole is NaN in one, and the mean of the nearest samples in the other.
  void fill(Engine& engine, double scale, const Tensor& marked, const Tensor& filled) const;

  /// Copies the holes, and nothing else, into some rows of a result.
  void restore(Engine& engine, const Tensor& part) const;

 private:
  Tensor whole_, alpha_;
  std::vector<std::uint8_t> is_flat_;  // For each sample, in row order.
  bool has_chance_runs_ = false;
};

/// Whether any alpha is 0.
bool has_erased_pixels(const Tensor& alpha);

/// The last channel of an array whose attributes say that it has alpha, or no tensor.
Tensor alpha_of(const Tensor& array, const Options& attributes);

/// A dense copy of a picture with alpha, in which the erased pixels are black.
DeviceTensor with_erased_pixels_black(Engine& engine, const Tensor& picture);

}  // namespace weft::wavelets
