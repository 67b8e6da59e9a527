// Reads OBJ, STL and PLY files as lists of triangles.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

/// The functions of the Assimp module.
struct MeshCodec {
  /// `format` is "obj", "stl" or "ply".
  OwnedData (*decode)(std::string_view content, const char* format);
};

/// Returns triangles x 3 corners x 3 coordinates, in float32. The content decides the format.
OwnedData decode_mesh(std::string_view content);

}  // namespace weft::formats
