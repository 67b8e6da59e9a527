// What a heap of triangles, as a modeller exports it, is meant to be. Which way the triangles face
// matters only for telling a hollow from a part that is buried in another.
#pragma once

#include <flip/geometry/triangle.hpp>

#include <vector>

namespace weft::flip {

struct Parts {
  std::vector<std::vector<Triangle>> solids;  ///< Each is closed, and has its hollows' faces.
  std::vector<Triangle> sheets;
  Index closed_holes = 0;
  bool has_unclear_hole = false;  ///< One that was closed could as well be a spout or a neck.
};

/// Joins the triangles that share corners. Unless `are_solid` says what all parts are, a part is a
/// solid if its holes are all small or `closes_all_holes` is set, and a solid that lies in another
/// and faces the other way is a hollow in it. Lengths are in cells.
Parts find_parts(std::span<const Triangle> triangles, std::optional<bool> are_solid,
                 bool closes_all_holes);

}  // namespace weft::flip
