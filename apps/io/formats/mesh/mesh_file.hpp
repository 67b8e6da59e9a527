// OBJ, STL and PLY files, as heaps of triangles.
#pragma once

#include <filesystem>

#include "samples/array.hpp"

namespace weft::formats {

/// Triangles x 3 corners x 3 coordinates, in float32. The format is told by the content.
OwnedData decode_mesh(const std::string& content);

/// Throws InputError, which names the file.
OwnedData read_mesh(const std::filesystem::path& path);

}  // namespace weft::formats
