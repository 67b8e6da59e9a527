// Functions of one sample at a time, between dense arrays in the executor's memory.
#pragma once

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

/// A sample is `gain` times a count of photons, plus `offset`, plus Gaussian noise.
struct PhotonCounts {
  double gain, offset, read_noise;

  /// The generalised Anscombe transform, after which the noise has a deviation of about 1.
  void stabilise(Kernels& kernels, const Tensor& samples, const Tensor& stabilised) const;

  /// Its unbiased inverse, in place.
  void restore(Kernels& kernels, const Tensor& stabilised) const;
};

/// to = (weight min(from, cap))^2,  where a NaN counts as the cap.
void capped_square(Kernels& kernels, const Tensor& from, double cap, double weight,
                   const Tensor& to);

/// Copies the samples that are not NaN.
void copy_known_samples(Kernels& kernels, const Tensor& marked, const Tensor& to);

}  // namespace weft::wavelets
