// Loads a glTF or GLB file with tinygltf. Assimp is not used, since it holds transforms in single
// precision, misreads quantised positions, and drops faces whose indices are wrong.
#pragma once

#include <tiny_gltf.h>

#include <filesystem>

#include "formats/mesh/mesh_file.hpp"

namespace weft::formats {

/// Loads no images. Indices and ranges of bytes in the result have not been checked.
tinygltf::Model load_gltf(std::string_view content, const std::filesystem::path& folder);

struct DamagedGltf : Error {
  explicit DamagedGltf(std::string_view fault)
      : Error(concat("it is damaged: ", fault, "; export it again")) {}
};

}  // namespace weft::formats
