// How a CSV file was saved: its encoding, its separator and its decimal mark.
#pragma once

#include <string>
#include <string_view>

#include "formats/csv/sheet.hpp"

namespace weft::formats {

struct CsvText {
  /// Throws Error if it is not text.
  explicit CsvText(std::string_view content);

  /// Converts UTF-8 text to this file's encoding.
  [[nodiscard]] std::string encoded(std::string_view text) const;

  const char* encoding;
  std::string utf8;  ///< With its byte-order mark, if it has one.
};

/// The sheet is a view of `utf8`. Throws Error if two readings are plausible and `options` do not
/// settle which is meant.
Sheet sheet_in(std::string_view utf8, const FileOptions& options);

}  // namespace weft::formats
