#include "files/text.hpp"

#include <weft/error.hpp>

#include <boost/algorithm/hex.hpp>

#include <iconv.h>
#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <utility>

namespace weft::formats {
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

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return concat('\'', printable(text.substr(0, longest)), text.size() > longest ? "...'" : "'");
}

std::string to_hex(std::string_view bytes) {
  std::string text;
  boost::algorithm::hex(bytes, std::back_inserter(text));
  return text;
}

std::string from_hex(std::string_view text) {
  try {
    return boost::algorithm::unhex(std::string(text));
  } catch (const boost::algorithm::hex_decode_error&) {
    throw Error(concat("the attribute ", excerpt(text), " is not hexadecimal"));
  }
}

std::optional<std::string> transcode(std::string_view text, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
  std::string converted;
  char* unread = const_cast<char*>(text.data());  // iconv only reads it.
  std::array<char, 1 << 16> chunk{};
  for (std::size_t left = text.size(); left > 0;) {
    char* end = chunk.data();
    std::size_t space_left = chunk.size();
    if (iconv(converter, &unread, &left, &end, &space_left) == SIZE_MAX && errno != E2BIG)
      return {};
    converted.append(chunk.data(), end);
  }
  return converted;
}

}  // namespace weft::formats
