// Rewrites mesh files in the plain forms that Assimp reads rightly, with their vertices moved if
// need be, since Assimp has only single precision.
#pragma once

#include <algorithm>
#include <optional>

#include "formats/mesh/mesh_file.hpp"

namespace weft::formats {

/// If it is given, it is subtracted from every vertex.
using MeshOrigin = std::optional<MeshPoint>;

/// Each returns an empty text if the file has no faces. The first two return OBJ, and the last
/// returns binary PLY.
std::string plain_obj(std::string_view text, const MeshOrigin& origin);
std::string plain_stl(std::string_view text, const MeshOrigin& origin);
std::string plain_ply(std::string_view content, const MeshOrigin& origin);

/// A float or a double, rounded as Assimp rounds it. Throws Error if the word is no number.
template <class T>
T parse_number(std::string_view word);

/// Removes the first line from `text`, and returns it. It may end with CR, LF or both.
inline std::string_view take_line(std::string_view& text) {
  const auto is_end = [](char letter) { return letter == '\n' || letter == '\r'; };
  const std::string_view line(text.begin(), std::ranges::find_if(text, is_end));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
  return line;
}

/// Removes the first word from `text`, and returns it; empty if there is none.
inline std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
  const auto* first = std::ranges::find_if_not(text, is_blank);
  const std::string_view word(first, std::find_if(first, text.end(), is_blank));
  text = {word.end(), text.end()};
  return word;
}

}  // namespace weft::formats
