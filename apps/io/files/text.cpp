#include "files/text.hpp"

#include <weft/error.hpp>

#include <boost/algorithm/hex.hpp>

#include <iconv.h>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <utility>

namespace weft::formats {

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

DecodedText decode_text(std::string_view content) {
  constexpr auto encodings = std::to_array<std::pair<std::string_view, const char*>>({
      {"\xFF\xFE", "UTF-16LE"},
      {"\xFE\xFF", "UTF-16BE"},
      {"\xEF\xBB\xBF", "UTF-8"},
      {"\xEF\xBB\xBF", "WINDOWS-1252"},  // Another program may have added lines.
      {"", "UTF-8"},
      {"", "WINDOWS-1252"},
  });
  for (const auto& [mark, encoding] : encodings) {
    if (!content.starts_with(mark)) continue;
    auto utf8 = transcode(content.substr(mark.size()), encoding, "UTF-8");
    if (utf8 && utf8->find('\0') == std::string::npos) return {std::move(*utf8), mark, encoding};
  }
  throw Error("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8");
}

}  // namespace weft::formats
