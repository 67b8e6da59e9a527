// A mesh's signed distances on a grid.
#pragma once

#include <flip/geometry/parts.hpp>
#include <flip/scene/shape.hpp>

namespace weft::flip {

/// A wall must be so thick that no cell reaches both of its sides, or pressure would pass through.
/// What is thinner grows to that, equally on each side.
enum class Thickening : std::uint8_t {
  none,
  for_its_slant,  ///< One cell along an axis, and up to the root of 3 on a slant.
  for_any_turn,   ///< To turning_thickness.
};

inline constexpr float turning_thickness = 1.5F;

/// A shape whose grid covers the box, and has no distances yet.
Shape grid_over(const Box& box);

std::vector<float> signed_distances(const Parts& parts, const Shape& grid, Thickening thickening);

}  // namespace weft::flip
