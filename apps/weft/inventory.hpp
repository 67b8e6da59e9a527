// `weft list` and `weft doctor`.
#pragma once

#include <weft/registry.hpp>

#include <filesystem>
#include <vector>

namespace weft::cli {

/// The listed operations that run on the backend.
std::vector<std::string> operations_on(const Registry& registry, const Backend& backend);

void print_list(const Registry& registry);

/// Every backend and operation, with all that it declares.
std::string list_as_json(const Registry& registry);

/// Returns whether any backend is usable.
bool print_diagnosis(const Registry& registry, const std::vector<std::filesystem::path>& searched);

}  // namespace weft::cli
