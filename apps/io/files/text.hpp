// Text that comes from a user's file.
#pragma once

#include <weft/error.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace weft::formats {

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// Attributes hold text, so they hold bytes as pairs of hexadecimal digits.
std::string to_hex(std::string_view bytes);

/// Throws Error if the text is not pairs of hexadecimal digits.
std::string from_hex(std::string_view text);

/// Converts between encodings, which are named as for iconv. Returns nothing if the text is not
/// valid in `from`, or cannot be written in `to`.
std::optional<std::string> transcode(std::string_view text, const char* from, const char* to);

/// The text of a file, and how it was stored.
struct DecodedText {
  std::string utf8;       ///< Without the byte-order mark.
  std::string_view mark;  ///< The byte-order mark as the file has it; empty if it has none.
  const char* encoding;   ///< For transcode().
};

/// Reads UTF-16 with a byte-order mark, UTF-8, or else Windows-1252, in which Excel saves. Throws
/// Error if the content is none of these.
DecodedText decode_text(std::string_view content);

}  // namespace weft::formats
