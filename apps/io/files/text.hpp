// Text that comes from a user's file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::formats {

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// Makes text safe to show on one line of a terminal or in XML. Control characters, noncharacters
/// and bytes that are not UTF-8 are written as \xNN.
std::string printable(std::string_view text);

/// For a message: the printable start of a text, in quotes.
std::string excerpt(std::string_view text);

/// Attributes hold text, so they hold bytes as pairs of hexadecimal digits.
std::string to_hex(std::string_view bytes);

/// Throws Error if the text is not pairs of hexadecimal digits.
std::string from_hex(std::string_view text);

/// Converts between encodings, which are named as for iconv. Returns nothing if the text is not
/// valid in `from`, or cannot be written in `to`.
std::optional<std::string> transcode(std::string_view text, const char* from, const char* to);

}  // namespace weft::formats
