// The pixels that take part in the equation.
#pragma once

#include <poisson/problem/islands.hpp>

namespace weft::poisson {

/// The box is the unknowns' bounding box, grown by one pixel and clipped to the target. The origin
/// of the canvas is the box's top-left corner.
struct Region {
  Region() = default;

  /// Both sets are in the target's coordinates. Without unknowns, the box is the target's first
  /// pixel.
  Region(PixelSet selected, PixelSet with_boundary, const Rectangle& target, bool is_screened);

  Index left = 0, top = 0;      ///< The box's corner in the target.
  Index width = 0, height = 0;  ///< The size of the box.
  PixelSet unknowns;

  /// The unknowns and the known pixels beside them. A neighbour that is transparent or beyond the
  /// target's edge is not among them: there the boundary is free, which is Neumann's condition.
  PixelSet pixels;

  bool has_free_boundary = false;
  bool has_cuts = false;  ///< Whether the boundary is free anywhere but at the target's edge.
  Islands islands;

  /// Whether both give the same matrix.
  [[nodiscard]] bool has_shape_of(const Region& other) const {
    return width == other.width && height == other.height && unknowns == other.unknowns &&
           pixels == other.pixels;
  }
};

}  // namespace weft::poisson
