// What a heap of triangles, as a modeller exports it, is meant to be. Nothing here looks at which
// way a triangle faces.
#pragma once

#include <algorithms/flip/mesh/triangle.hpp>

#include <vector>

namespace weft::flip {

struct Parts {
  std::vector<std::vector<Triangle>> solids;  ///< Each is closed. They may overlap.
  std::vector<Triangle> sheets;
  Index closed_holes = 0;
};

/// Joins the triangles that share corners. A part whose holes are all small is a solid, and gets
/// them closed, unless `are_solid` says what all are. Lengths are in cells.
Parts find_parts(std::span<const Triangle> triangles, std::optional<bool> are_solid);

}  // namespace weft::flip
