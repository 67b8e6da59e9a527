// Finds the closed surfaces that are cavities in other surfaces.
#pragma once

#include <flip/geometry/triangle.hpp>

#include <vector>

namespace weft::flip {

/// A surface that lies in a solid and faces the other way is a cavity. Its triangles are added to
/// that solid, so that the even-odd rule leaves the cavity empty. `volumes` has each surface's
/// signed volume.
void merge_cavities(std::vector<std::vector<Triangle>>& solids, std::span<const double> volumes);

}  // namespace weft::flip
