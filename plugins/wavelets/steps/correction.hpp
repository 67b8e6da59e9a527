// The exact inverse for filters that only nearly give perfect reconstruction, as dmey's do.
#pragma once

#include <wavelets/cascade.hpp>

namespace weft::wavelets {

/// A larger reconstruction error is refused, unless --inexact takes the filters as they are.
inline constexpr double largest_reconstruction_error = 0.01;

/// Whether the reconstruction error is larger than rounding in that type. Integers must come back
/// exactly, so for them even the last digits of the published tables count.
bool needs_correction(const Layout& layout, weft_dtype dtype, bool for_integers);

/// Analyses the first array, and synthesises the second from the bands.
using RoundTrip = std::function<void(const Tensor&, const Tensor&)>;

/// Refines `signal`, which synthesis has given, into the exact inverse. All ranks call it. Throws
/// Error if that does not converge. In a batch of several `signals`, each must converge.
void correct_inverse(Kernels& kernels, Communicator& ranks, const RoundTrip& round_trip,
                     const Tensor& signal, Index signals = 1);
void correct_inverse(Kernels& kernels, Communicator& ranks, Cascade& cascade, const Tensor& signal,
                     Index signals = 1);

}  // namespace weft::wavelets
