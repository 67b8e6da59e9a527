// `weft list` and `weft doctor`.
#pragma once

#include <weft/registry.hpp>

#include <filesystem>
#include <vector>

namespace weft::cli {

void print_list(const Registry& registry);

/// Returns whether any backend is usable.
bool print_diagnosis(const Registry& registry, const std::vector<std::filesystem::path>& searched);

}  // namespace weft::cli
