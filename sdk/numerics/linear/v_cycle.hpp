// The multigrid V-cycle. It knows nothing of stencils or dimensions.
#pragma once

#include <span>

namespace weft::linear {

/// Approximates the solution on the first level from a first guess of zero. If ascend() is the
/// transpose of descend(), the cycle is symmetric, as a preconditioner for conjugate gradients must
/// be.
template <class Level>
void v_cycle(std::span<Level> levels) {
  Level& level = levels.front();
  if (levels.size() == 1) return level.solve();

  level.descend(levels[1]);  // Smooth, and restrict the residual to the next right-hand side.
  v_cycle(levels.subspan(1));
  level.ascend(levels[1]);  // Add the interpolated correction, and smooth.
}

}  // namespace weft::linear
