// A user's text, made safe to show.
#pragma once

#include <string>
#include <string_view>

namespace weft::formats {

/// Valid UTF-8 on one line, which no terminal acts on and which XML allows. Control characters,
/// noncharacters and bytes that are not UTF-8 are written as \xNN.
std::string printable(std::string_view text);

}  // namespace weft::formats
