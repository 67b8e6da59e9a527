// `weft list --man`: manual pages, made from what the operations declare.
#pragma once

#include <weft/registry.hpp>

namespace weft::cli {

/// Writes weft.1, and weft-NAME.1 for each operation.
void write_manual_pages(const Registry& registry, const std::filesystem::path& folder);

}  // namespace weft::cli
