// Reads OBJ, STL, PLY and glTF files as lists of triangles.
#pragma once

#include <array>
#include <cstdint>

#include "samples/array.hpp"

namespace weft::formats {

using MeshPoint = std::array<double, 3>;

/// Each triangle is three corners in a row.
struct MeshCorners {
  std::vector<std::array<float, 3>> rounded;
  std::vector<MeshPoint> exact;  ///< May be empty if `rounded` is about as good.
};

enum class MeshSyntax : std::uint8_t { obj, text_stl, binary_stl, ply };

/// The functions of the Assimp module.
struct MeshCodec {
  MeshCorners (*decode)(std::string_view content, MeshSyntax syntax);
};

/// The functions of the tinygltf module. Buffers that a file does not hold are looked for in
/// `folder`.
struct GltfCodec {
  MeshCorners (*decode)(std::string_view content, const std::string& folder);
};

struct MissingVertex : Error {
  MissingVertex() : Error("a face has a vertex that is not in the file; export it again") {}
};

/// Whether `index` lies from 0 to below `count`. A NaN does not.
constexpr bool is_index_below(double index, std::size_t count) {
  return index >= 0 && index < static_cast<double>(count);
}

/// The corners of a triangle of a strip. Every second one is reversed, so that all face one way.
constexpr std::array<std::size_t, 3> strip_corners(std::size_t triangle) {
  return {triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2};
}

/// Returns triangles x 3 corners x 3 coordinates, in float32. Where that may lose precision, the
/// array `float64` has the triangles too. The content decides the format. A glTF file's buffers are
/// looked for in `folder`.
OwnedData decode_mesh(std::string_view content, const std::string& folder = "");

}  // namespace weft::formats
