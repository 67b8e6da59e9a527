// Poisson editing as the manual states it, in float64. It shares no code with the solver, and does
// not rearrange the equations: the unknowns here are the pixels themselves.
#pragma once

#include <functional>

#include "poisson/checks/blend.hpp"

namespace weft::oracle {

struct Point {
  Index x, y;
};

/// For each selected pixel p, with q running over its neighbours that are not erased:
///
///   sum (x(p) - x(q)) + screening (x(p) - anchor(p)) = sum guidance(p, q)
///
/// and x = target elsewhere. All values are in the target's units.
struct Equations {
  test::Raster target;
  test::Raster selected;  ///< It has the target's size.
  std::function<double(Point p, Point q, Index channel)> guidance;
  double screening = 0;
  std::function<double(Point p, Index channel)> anchor{};
};

Equations equations_of(const test::Blend& blend);

/// As solve_directly(), and neither rounded nor clamped. The result has 64 bits.
test::Raster solve_exactly(const Equations& equations);

// The blend must have a mask, of one channel, that is nonzero where it selects. Results are rounded
// and clamped if the target's depth is an integer one.

/// Solves by a sparse Cholesky factorisation.
test::Raster solve_directly(const test::Blend& blend);

/// Says what is wrong with a result. Empty if it took few iterations, is within one level of the
/// direct solution where the mask selects, and is untouched elsewhere and in alpha.
std::string find_fault(const test::Blend& blend, const test::Blended& result);

/// Sweeps with the target as the first guess. A red-black sweep begins with the pixels whose x + y
/// is odd, counted from the corner of the box around the mask.
test::Raster sweep(const test::Blend& blend, Index sweeps, bool red_black);

}  // namespace weft::oracle
