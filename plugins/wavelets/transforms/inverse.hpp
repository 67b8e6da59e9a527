// The exact inverse for filters that only nearly give perfect reconstruction, as dmey's do.
#pragma once

#include <wavelets/cascade.hpp>

namespace weft::wavelets {

/// A larger reconstruction error is refused, unless --inexact takes the filters as they are.
inline constexpr double largest_reconstruction_error = 0.01;

/// Whether the reconstruction error is larger than rounding in that type. Integers must come back
/// exactly, so for them even the last digits of the published tables count.
bool needs_correction(const FilterBank& bank, weft_dtype dtype, bool for_integers);

/// Refines `signal`, which the cascade has reconstructed, into the exact inverse. All ranks call
/// it. Throws Error if that does not converge. In a batch of several `signals`, each must converge.
void correct_inverse(Kernels& kernels, Communicator& ranks, Cascade& cascade, const Tensor& signal,
                     Index signals = 1);

}  // namespace weft::wavelets
