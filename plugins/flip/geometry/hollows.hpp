// Finds the closed surfaces that are the inner walls of others.
#pragma once

#include <flip/geometry/triangle.hpp>

#include <vector>

namespace weft::flip {

/// A surface that lies in a solid and faces the other way is a hollow. Its triangles move to that
/// solid, whose inside then leaves it out. `volumes` has each surface's signed volume.
void merge_hollows(std::vector<std::vector<Triangle>>& solids, std::span<const double> volumes);

}  // namespace weft::flip
