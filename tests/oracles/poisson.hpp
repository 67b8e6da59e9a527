// Poisson editing as the manual states it, in float64. It shares no code with the solver, and none
// of its rearrangements: the unknowns here are the pixels themselves.
#pragma once

#include "support/blend.hpp"

namespace weft::oracle {

// The blend must have a mask, of one channel, that is nonzero where it selects. Results are rounded
// and clamped if the target's depth is an integer one.

/// By a sparse Cholesky factorisation.
test::Raster solve_directly(const test::Blend& blend);

/// Nothing, if the result is within one level of that where the mask selects, untouched elsewhere
/// and in alpha, and reached in few iterations.
std::string find_fault(const test::Blend& blend, const test::Blended& result);

/// From the target as the first guess. A red-black sweep begins with the pixels whose x + y is odd,
/// counted from the corner of the box around the mask.
test::Raster sweep(const test::Blend& blend, Index sweeps, bool red_black);

}  // namespace weft::oracle
