// Reads the triangles of a glTF 2 scene. Assimp is not used, since it holds transforms in single
// precision, misreads quantised positions, and drops faces whose indices are wrong.
#pragma once

#include "formats/mesh/mesh_file.hpp"

namespace weft::formats {

struct GltfPrimitive {
  std::vector<double> positions, indices;
};

/// The functions of the Draco module.
struct DracoCodec {
  GltfPrimitive (*decode)(std::string_view content, Index position_id);
};

/// `binary` is the buffer that a GLB file holds. Other buffers are looked for in `folder`.
MeshCorners decode_gltf(std::string_view json, std::string_view binary, const std::string& folder);

MeshCorners decode_glb(std::string_view content, const std::string& folder);

}  // namespace weft::formats
