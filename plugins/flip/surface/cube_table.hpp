// The triangles of marching cubes. Corner c of a cube lies at (c & 1, c >> 1 & 1, c >> 2). Edge
// 3 c + a runs from corner c along axis a.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace weft::flip {

struct CubeCase {
  std::uint8_t triangles;
  std::array<std::uint8_t, 15> edges;  ///< Anticlockwise, seen from the outside.
};

/// By the bits of the corners that are inside. Cubes agree on the face between them, and no edge of
/// the mesh has more than two triangles.
std::vector<CubeCase> cube_cases();

}  // namespace weft::flip
