// Reads a shared library's file without loading it.
#pragma once

#include <filesystem>
#include <string>

namespace weft {

/// Whether the file ends before one of the segments that the loader would map.
bool is_truncated(const std::filesystem::path& library);

/// The hash that the linker has given this build, in hexadecimal. It survives copying and
/// stripping. Empty if the file has none.
std::string build_id_of(const std::filesystem::path& library);

}  // namespace weft
