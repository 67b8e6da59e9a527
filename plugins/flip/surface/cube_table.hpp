// The triangles of marching cubes. Corner c of a cube lies at (c & 1, c >> 1 & 1, c >> 2). Edge
// 3 c + a runs from corner c along axis a.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace weft::flip {

struct CubeCase {
  std::uint8_t triangles;
  std::array<std::uint8_t, 15> edges;  ///< Three for each triangle, anticlockwise from outside.
};

/// The 256 cases, indexed by the bits of the inside corners. Neighbouring cubes agree on their
/// shared face, and no edge of the mesh has more than two triangles.
const std::vector<CubeCase>& cube_cases();

}  // namespace weft::flip
