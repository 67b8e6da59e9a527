// The multigrid V-cycle. It knows nothing of stencils or dimensions.
#pragma once

#include <span>

namespace weft::linear {

/// Approximates the solution on `level` from a first guess of zero. `coarser` holds at least one
/// level, and may be of another type. If ascend() is the transpose of descend(), the cycle is
/// symmetric, as a preconditioner for conjugate gradients must be.
template <class Level, class CoarseLevel>
auto v_cycle(Level& level, std::span<CoarseLevel> coarser)
    -> decltype(level.ascend(coarser.front())) {
  CoarseLevel& next = coarser.front();

  level.descend(next);  // Smooth, and restrict the residual to the next right-hand side.
  if (coarser.size() > 1) {
    v_cycle(next, coarser.subspan(1));
  } else {
    next.solve();
  }
  return level.ascend(next);  // Add the interpolated correction, and smooth.
}

}  // namespace weft::linear
