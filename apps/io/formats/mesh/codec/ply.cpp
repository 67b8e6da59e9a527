// Takes the polygons out of a PLY file. Assimp misreads strips, unknown elements and doubles, and
// hangs on a file that is cut short. Debian 12 has no other small library for the format.
#include <bit>
#include <charconv>
#include <map>

#include "files/text.hpp"
#include "formats/mesh/codec/prepare.hpp"

namespace weft::formats {
namespace {

struct PlyProperty {
  std::string_view name;
  weft_dtype type;
  std::optional<weft_dtype> count_type;  // If it is a list.
};

struct PlyElement {
  std::string_view name;
  std::size_t count = 0;
  std::vector<PlyProperty> properties{};

  [[nodiscard]] bool has_faces() const { return name == "face" || name == "tristrips"; }
};

weft_dtype ply_type(std::string_view name) {
  static const std::map<std::string_view, std::string_view> aliases{
      {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
      {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}};
  if (aliases.contains(name)) name = aliases.at(name);
  for (const weft_dtype type :
       {dtype_of<float>(), dtype_of<double>(), dtype_of<std::int8_t>(), dtype_of<std::uint8_t>(),
        dtype_of<std::int16_t>(), dtype_of<std::uint16_t>(), dtype_of<std::int32_t>(),
        dtype_of<std::uint32_t>(), dtype_of<std::int64_t>(), dtype_of<std::uint64_t>()}) {
    if (name == name_of(type)) return type;
  }
  throw Error(concat("its header has the unknown type ", excerpt(name)));
}

class PlyReader {
 public:
  /// Reads the header.
  explicit PlyReader(std::string_view content) : rest_(content) {
    if (content.find("end_header") == std::string::npos) throw Truncated();
    std::string_view line = take_line(rest_);
    const bool ends_with_cr_alone =
        content.substr(0, content.size() - rest_.size()).ends_with('\r');
    for (std::string_view keyword; keyword != "end_header";) {
      if (rest_.empty()) throw Error("'end_header' is not a line of its own; export it again");
      line = take_line(rest_);
      keyword = take_word(line);
      declare(keyword, line);
    }
    // Binary data may start with a line feed, which is then no part of the line's end.
    if (ends_with_cr_alone && line.end() != content.end()) rest_ = {line.end() + 1, content.end()};
  }

  /// Reads the data, unless it is only a cloud of points.
  void read() {
    if (std::ranges::none_of(elements_, &PlyElement::has_faces)) return;
    for (const PlyElement& element : elements_) {
      for (std::size_t i = 0; i < element.count && !element.properties.empty(); ++i)
        read_record(element);
    }
    if (highest_index_ >= std::ssize(exact)) throw MissingVertex();
  }

  std::vector<MeshPoint> exact;
  std::vector<std::array<float, 3>> rounded;
  std::vector<std::int32_t> faces;  ///< For each, its number of vertices and then their indices.
  std::size_t face_count = 0;

 private:
  void declare(std::string_view keyword, std::string_view line) {
    std::string_view word = take_word(line);
    if (keyword == "format") {
      is_text_ = word == "ascii";
      is_big_endian_ = word == "binary_big_endian";
    } else if (keyword == "element") {
      PlyElement& element = elements_.emplace_back(PlyElement{word});
      word = take_word(line);
      if (std::from_chars(word.begin(), word.end(), element.count).ec != std::errc())
        throw Error(concat("its header has no count for ", excerpt(element.name)));
    } else if (keyword == "property" && !elements_.empty()) {
      std::optional<weft_dtype> count_type;
      if (word == "list") {
        count_type = ply_type(take_word(line));
        word = take_word(line);
      }
      elements_.back().properties.push_back({take_word(line), ply_type(word), count_type});
    }
  }

  /// In text, `word_` is left as the number's spelling.
  double take(weft_dtype type) {
    if (is_text_) {
      word_ = take_word(rest_);
      if (word_.empty()) throw Truncated();
      return parse_number<double>(word_);
    }
    const std::uint64_t bits = Bytes{rest_, is_big_endian_}.number(0, type.bits / 8);
    rest_.remove_prefix(type.bits / 8);
    const int unused = 64 - type.bits;
    if (type.code == WEFT_UINT) return static_cast<double>(bits);
    if (type.code == WEFT_INT)
      return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    return unused == 0 ? std::bit_cast<double>(bits)
                       : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  }

  void read_record(const PlyElement& element) {
    const bool is_vertex = element.name == "vertex";
    const bool has_faces = element.has_faces();
    if (is_vertex) {
      exact.emplace_back();
      rounded.emplace_back();
    }
    int wanted = is_vertex ? 3 : has_faces ? 1 : 0;
    for (const auto& [name, type, count_type] : element.properties) {
      const double count = count_type ? take(*count_type) : 1;
      if (!(count >= 0)) throw Error("a list has a negative length; export it again");
      values_.clear();
      while (static_cast<double>(values_.size()) < count) values_.push_back(take(type));
      if (is_vertex && !count_type && (name == "x" || name == "y" || name == "z")) {
        const bool is_spelt_float = is_text_ && type.code == WEFT_FLOAT && type.bits == 32;
        exact.back()[name[0] - 'x'] = values_[0];
        rounded.back()[name[0] - 'x'] =
            is_spelt_float ? parse_number<float>(word_) : static_cast<float>(values_[0]);
        --wanted;
      } else if (has_faces && count_type && name.starts_with("vertex_ind")) {
        element.name == "tristrips" ? add_strips() : add_face(values_);
        --wanted;
      }
      if (is_text_ && wanted == 0) break;  // Some lines have more or less than the header says.
    }
    if (is_text_) take_line(rest_);
  }

  void add_face(std::span<const double> corners) {
    if (corners.empty()) throw Error("a face has no vertices; export it again");
    faces.push_back(static_cast<std::int32_t>(corners.size()));
    for (const double index : corners) {
      if (!is_index_below(index, std::size_t{1} << 31U)) throw MissingVertex();
      highest_index_ =
          std::max(highest_index_, faces.emplace_back(static_cast<std::int32_t>(index)));
    }
    ++face_count;
  }

  /// An index of -1 ends a strip.
  void add_strips() {
    for (std::size_t first = 0, i = 0; i < values_.size(); ++i) {
      if (values_[i] == -1 || values_[i] == 0xFFFFFFFF) first = i + 1;
      if (i < first + 2) continue;
      const auto [a, b, c] = strip_corners(i - first - 2);
      add_face(std::array{values_[first + a], values_[first + b], values_[first + c]});
    }
  }

  std::string_view rest_, word_;
  bool is_text_ = true, is_big_endian_ = false;
  std::vector<PlyElement> elements_;
  std::int32_t highest_index_ = -1;
  std::vector<double> values_;  // Of the property that was read last.
};

}  // namespace

std::string plain_ply(std::string_view content, const MeshOrigin& origin) {
  PlyReader file(content);
  file.read();
  if (file.face_count == 0) return "";
  // Assimp skips line feeds at the start of the data, so each vertex starts with a zero.
  std::string ply = concat(
      "ply\nformat binary_little_endian 1.0\nelement vertex ", file.exact.size(),
      "\nproperty uchar zero\nproperty float x\nproperty float y\nproperty float z\nelement face ",
      file.face_count, "\nproperty list int int vertex_indices\nend_header\n");
  for (std::size_t i = 0; i < file.exact.size(); ++i) {
    std::array<float, 3>& point = file.rounded[i];
    for (int a = 0; a < 3 && origin; ++a)
      point[a] = static_cast<float>(file.exact[i][a] - (*origin)[a]);
    ply.append(1, '\0').append(reinterpret_cast<const char*>(point.data()), sizeof point);
  }
  ply.append(reinterpret_cast<const char*>(file.faces.data()), std::span(file.faces).size_bytes());
  return ply;
}

}  // namespace weft::formats
