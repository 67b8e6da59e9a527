// Text that comes from a user's file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace weft::formats {

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text);

/// For a message: in quotes, on one line, and cut short if it is long.
std::string excerpt(std::string_view text);

/// Nothing if the text is not valid in `from`, or cannot be put in `to`. Both are named as for
/// iconv.
std::optional<std::string> transcode(std::string_view text, const char* from, const char* to);

}  // namespace weft::formats
