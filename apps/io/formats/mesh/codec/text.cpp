// OBJ and text STL. Assimp drops an OBJ vertex that has a number such as .5 or a colour with alpha,
// looks for material files, and takes an STL file that is cut short for a smaller mesh.
#include <assimp/fast_atof.h>

#include <charconv>

#include "files/text.hpp"
#include "formats/mesh/codec/prepare.hpp"

namespace weft::formats {
namespace {

/// What Assimp's number parser throws here. The library does not export its own exception.
struct NotANumber : std::exception {
  explicit NotANumber(const auto&... /*message*/) {}
};

/// `words` are x, y, z and perhaps a weight, by which Assimp divides them.
void append_vertex(std::span<const std::string_view> words, const MeshOrigin& origin,
                   std::string& obj) {
  if (words.size() < 3) throw Error("a vertex has fewer than three coordinates; export it again");
  const double weight = words.size() == 4 ? parse_number<double>(words[3]) : 1;
  MeshPoint point;
  for (int a = 0; a < 3; ++a) point[a] = parse_number<double>(words[a]) / weight;
  obj += 'v';
  if (origin) {
    for (int a = 0; a < 3; ++a) {
      std::array<char, 32> digits{' '};
      const auto offset = static_cast<float>(point[a] - (*origin)[a]);
      obj.append(digits.data(), std::to_chars(&digits[1], &digits.back(), offset).ptr);
    }
  } else {
    for (const std::string_view word : words.first(words.size() == 4 ? 4 : 3))
      obj.append(word.starts_with('.') || word.starts_with(',') ? " 0" : " ").append(word);
  }
  obj += '\n';
}

/// Removes a statement from the text, and gives its words. It ends at a comment. A vertex or a face
/// goes on in the next line after a backslash, which in other statements may be the end of a name.
void take_statement(std::string_view& text, std::vector<std::string_view>& words) {
  words.clear();
  for (bool goes_on = true; goes_on;) {
    std::string_view line = trim(take_line(text));
    goes_on = line.ends_with('\\');
    if (goes_on) line.remove_suffix(1);
    for (std::string_view word; !(word = take_word(line)).empty(); words.push_back(word)) {
      if (word.starts_with('#')) return;
    }
    if (words.empty() || (words[0] != "v" && words[0] != "f")) return;
  }
}

/// Whether the word "facet" starts a facet, and is no part of a solid's name.
bool starts_facet(std::string_view before, std::string_view after) {
  before = trim(before);
  const std::string next = lower_case(take_word(after));
  return before.ends_with('\n') || before.ends_with('\r') || next == "normal" || next == "outer";
}

}  // namespace

template <class T>
T parse_number(std::string_view word) try {
  T number = 0;
  Assimp::fast_atoreal_move<T, NotANumber>(std::string(word).c_str(), number);
  return number;
} catch (const NotANumber&) {
  throw Error(concat("it has ", excerpt(word), " in place of a number; export it again"));
}

template float parse_number(std::string_view word);
template double parse_number(std::string_view word);

std::string plain_obj(std::string_view text, const MeshOrigin& origin) {
  std::string obj;
  bool has_vertices = false;
  bool has_faces = false;
  for (std::vector<std::string_view> words; !text.empty();) {
    take_statement(text, words);
    const std::string_view keyword = words.empty() ? "" : words[0];
    has_vertices |= keyword == "v";
    if (keyword == "v") append_vertex(std::span(words).subspan(1), origin, obj);
    // Objects, groups and materials decide the order of Assimp's triangles.
    if (keyword != "f" && keyword != "o" && keyword != "g" && keyword != "usemtl") continue;
    has_faces |= keyword == "f";
    for (const std::string_view word : words)
      obj.append(keyword == "f" ? word.substr(0, word.find_first_of("/#")) : word) += ' ';
    if (!obj.ends_with("\\ ")) obj.pop_back();  // Assimp would join the next line to a backslash.
    obj += '\n';
  }
  if (!has_vertices)
    throw Error(
        "it has no vertices, or is no OBJ, STL, PLY or glTF file; export it as one of those");
  return has_faces ? obj : "";
}

std::string plain_stl(std::string_view text, const MeshOrigin& origin) {
  std::string obj;
  const char* const start = text.data();
  bool has_ended = false;
  int corners = -1;  // It is -1 outside a facet, where any word may be part of a name.
  for (std::string word; !(word = lower_case(take_word(text))).empty();) {
    if (word == "facet" && starts_facet({start, text.data() - word.size()}, text)) corners = 0;
    if (word == "endfacet") corners = -1;
    if (word == "end" || word.starts_with("endsolid")) has_ended = true;
    if (word != "vertex" || corners < 0) continue;
    has_ended = false;
    const std::array coordinates{take_word(text), take_word(text), take_word(text)};
    if (text.empty() || coordinates[2].empty()) break;
    append_vertex(coordinates, origin, obj);
    if (++corners >= 3) obj += "f -" + std::to_string(corners) + " -2 -1\n";
  }
  if (!has_ended) throw Truncated();
  return obj;
}

}  // namespace weft::formats
