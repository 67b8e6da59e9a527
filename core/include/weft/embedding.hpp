// For a module that brings Weft into someone else's program, such as a Python interpreter.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace weft {

struct Embedding {
  /// Libraries or folders that plugin_search_path() lists before WEFT_PLUGIN_PATH.
  std::vector<std::filesystem::path> plugins{};

  /// Gives every operation the host's extension of that name, or null.
  const void* (*extension)(const char* name) = nullptr;
};

/// It holds for the whole process. Plugins are then not looked for beside the program, where they
/// would be those of another install.
void set_embedding(Embedding embedding);

std::optional<Embedding> embedding();

}  // namespace weft
