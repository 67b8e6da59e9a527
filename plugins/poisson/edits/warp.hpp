// Scales, turns, mirrors and shifts a patch.
#pragma once

#include <poisson/masks/selection.hpp>

namespace weft::poisson {

inline constexpr double least_scale = 0.01;
inline constexpr double most_degrees = 1e6;

/// The patch is mirrored, then scaled and turned about the centre of its box, and then shifted.
struct Warp {
  double scale = 1, degrees = 0;
  Flip flip = Flip::none;
  double dx = 0, dy = 0;

  /// Whether a quarter turn may move the patch by half a pixel, so that pixels land on pixels.
  bool snaps = false;

  [[nodiscard]] bool changes_shape() const {
    return scale != 1 || degrees != 0 || flip != Flip::none;
  }
  [[nodiscard]] bool changes_anything() const { return changes_shape() || dx != 0 || dy != 0; }
};

/// Replaces the source and the selection by their warped parts that lie on the target. The source
/// keeps its type. A hard selection that is only shifted, by less than a pixel, stays as it is, so
/// that the solver keeps its levels.
void warp_patch(const Host& host, const Warp& warp, const Rectangle& target, Picture& source,
                Selection& selection);

}  // namespace weft::poisson
