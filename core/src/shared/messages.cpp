// Keeps what a user has written short and safe when a message quotes it.
#include <weft/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace weft {
namespace {

bool is_printable(char32_t code) {
  constexpr auto hidden = std::to_array<std::pair<char32_t, char32_t>>({
      {0x00, 0x1F},      // Controls.
      {0x7F, 0x9F},      // More controls.
      {0x2028, 0x202E},  // Line breaks, and changes of direction.
      {0x2066, 0x2069},  // More changes of direction.
      {0xD800, 0xDFFF},  // Surrogates.
      {0xFDD0, 0xFDEF},  // Noncharacters, as are the last two codes of each plane.
  });
  return code <= 0x10FFFF && (code & 0xFFFEU) != 0xFFFE &&
         std::ranges::none_of(
             hidden, [&](const auto& span) { return code >= span.first && code <= span.second; });
}

/// The bytes of the first character; 0 if it is not printable, or not UTF-8.
std::size_t printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length == 0) return is_printable(lead) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    code = code << 6U | (byte & 0x3F);
  }
  constexpr std::array<char32_t, 3> least_code{0x80, 0x800, 0x10000};  // For 2, 3 and 4 bytes.
  return code >= least_code.at(length - 2) && is_printable(code) ? length : 0;
}

/// The nearest place at or before `place` where a UTF-8 character starts.
std::size_t character_start(std::string_view text, std::size_t place) {
  for (int steps = 0; steps < 3 && place > 0 && (text[place] & 0xC0) == 0x80; ++steps) --place;
  return place;
}

std::string without_middle(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return std::string(text);
  const std::size_t half = longest / 2 - 3;
  return concat(text.substr(0, character_start(text, half)), "...",
                text.substr(character_start(text, text.size() - half)));
}

}  // namespace

std::string printable(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    const auto byte = static_cast<unsigned char>(text[0]);
    if (length > 0) {
      shown += text.substr(0, length);
    } else {
      shown += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

std::string excerpt(std::string_view text, std::size_t longest) {
  if (text.size() <= longest) return concat('\'', printable(text), '\'');
  return concat('\'', printable(text.substr(0, character_start(text, longest))), "...'");
}

std::string abridge(std::string_view message, std::size_t longest) {
  constexpr std::size_t longest_word = 300;  // Enough for the paths that people use.
  std::string shorter;
  while (!message.empty()) {
    const std::size_t length = std::min(message.find(' '), message.size() - 1) + 1;
    shorter += without_middle(message.substr(0, length), longest_word);
    message.remove_prefix(length);
  }
  return without_middle(shorter, longest);
}

}  // namespace weft
