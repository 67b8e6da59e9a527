// The other files that a mesh's file takes its triangles from.
#pragma once

#include <filesystem>
#include <vector>

namespace weft::formats {

/// The existing buffers that a glTF file names. Any other file, or a damaged one, has none.
std::vector<std::filesystem::path> buffer_files_of(const std::filesystem::path& mesh);

}  // namespace weft::formats
