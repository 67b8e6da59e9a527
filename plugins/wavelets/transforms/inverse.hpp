// The inverse of a transform whose filters undo each other only nearly, as dmey's do.
#pragma once

#include <wavelets/transforms/cascade.hpp>

namespace weft::wavelets {

/// Filters that miss by more than this are refused, unless --inexact takes them as they are.
inline constexpr double largest_defect = 0.01;

/// Whether the filters miss by more than rounding in that type hides. Whole numbers must come back
/// exactly, so for them even the last digits of the published tables count.
bool needs_correction(const FilterBank& bank, weft_dtype dtype, bool for_integers);

/// Takes `signal` from what the cascade has reconstructed to the true inverse. All ranks call it.
/// Throws Error if that does not converge.
void correct_inverse(Engine& engine, Communicator& ranks, Cascade& cascade, const Tensor& signal);

}  // namespace weft::wavelets
