// How a CSV file was saved: its separator and its decimal mark.
#pragma once

#include <string_view>

#include "formats/csv/sheet.hpp"

namespace weft::formats {

/// The sheet is a view of `text`. Throws Error if two readings are plausible and `options` do not
/// settle which is meant.
Sheet sheet_in(std::string_view text, const FileOptions& options);

}  // namespace weft::formats
