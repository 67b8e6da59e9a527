// Sorts a triangle soup into closed solids and open sheets. The triangles' orientation matters only
// for telling a cavity from a part that is buried in another.
#pragma once

#include <flip/geometry/triangle.hpp>

#include <vector>

namespace weft::flip {

struct Parts {
  std::vector<std::vector<Triangle>> solids;  ///< Each is closed, and includes its cavities.
  std::vector<Triangle> sheets;
  Index closed_holes = 0;
  bool has_unclear_hole = false;  ///< A closed hole may have been a spout or a neck.
};

/// Joins the triangles that share corners into parts. Unless `are_solid` decides for all parts, a
/// part is a solid if its holes are all small or `closes_all_holes` is set. A solid that lies in
/// another and faces the other way is then a cavity. Lengths are in cells.
Parts find_parts(std::span<const Triangle> triangles, std::optional<bool> are_solid,
                 bool closes_all_holes);

}  // namespace weft::flip
