// Assimp does the parsing. It takes a file that is cut short for a smaller mesh, or crashes on it,
// and knows no byte-order marks, so those are dealt with first.
#include "formats/mesh/mesh_file.hpp"

#include <map>
#include <sstream>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "formats/format.hpp"

namespace weft::formats {
namespace {

const CodecModule mesh_module("mesh", "assimp", "libassimp-dev");

/// Assimp's peak memory for each byte of a file in the most compact format.
constexpr Index mesh_bytes_per_byte = 24;

/// Converts text to UTF-8 without a byte-order mark, and ends every line with a line feed.
std::string plain_lines(std::string_view content) {
  std::string text(content);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    const auto converted = transcode(text, "UTF-16", "UTF-8");
    if (!converted) throw Truncated();
    text = *converted;
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos)
    throw Error("it is no OBJ, STL or PLY file, or it is truncated; export it as one of those");
  std::ranges::replace(text, '\r', '\n');
  std::string lines;
  std::istringstream all(text);
  for (std::string line; std::getline(all, line);) {
    // Assimp would look for the material file, which is not needed.
    if (!trim(line).empty() && !trim(line).starts_with("mtllib")) lines.append(trim(line)) += '\n';
  }
  return lines;
}

/// Assimp drops an OBJ vertex that has a number such as .5.
std::string with_leading_zeros(std::string_view text) {
  std::string mended;
  for (const char letter : text) {
    if (letter == '.' && !mended.empty() &&
        std::string_view(" \t+-").find(mended.back()) != std::string_view::npos)
      mended += '0';
    mended += letter;
  }
  return mended;
}

struct PlyElement {
  struct Property {
    std::size_t count_bytes, item_bytes;  // The first is 0 unless it is a list.
  };

  std::size_t count = 0;
  std::vector<Property> properties;
  bool is_faces = false;
};

std::size_t ply_type_bytes(const std::string& type) {
  static const std::map<std::string, std::size_t> sizes{
      {"char", 1},  {"uchar", 1},   {"int8", 1},   {"uint8", 1},  {"short", 2}, {"ushort", 2},
      {"int16", 2}, {"uint16", 2},  {"int", 4},    {"uint", 4},   {"int32", 4}, {"uint32", 4},
      {"float", 4}, {"float32", 4}, {"double", 8}, {"float64", 8}};
  if (!sizes.contains(type)) throw Error(concat("its header has the unknown type ", excerpt(type)));
  return sizes.at(type);
}

std::vector<PlyElement> ply_elements(const std::string& header) {
  std::vector<PlyElement> elements;
  bool has_faces = false;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string keyword;
    std::string word;
    words >> keyword >> word;
    if (keyword == "element") {
      if (!(words >> elements.emplace_back().count))
        throw Error(concat("its header has no count in ", excerpt(line)));
      elements.back().is_faces = word == "face";
      has_faces |= (word == "face" || word == "tristrips") && elements.back().count > 0;
    } else if (keyword == "property" && !elements.empty()) {
      std::string count_type;
      if (word == "list") words >> count_type >> word;
      elements.back().properties.push_back(
          {count_type.empty() ? 0 : ply_type_bytes(count_type), ply_type_bytes(word)});
    }
  }
  if (!has_faces) throw Error("it has no faces; export the surface, and not only its points");
  return elements;
}

/// `take(bytes)` passes over one number, and returns it as if it were a count.
template <class Take>
void walk_ply(const std::vector<PlyElement>& elements, const Take& take) {
  for (const auto& [count, properties, is_faces] : elements) {
    if (properties.empty() && count > 0)
      throw Error("its header has an element with no properties");
    for (std::size_t i = 0; i < count; ++i) {
      for (const PlyElement::Property& property : properties) {
        const auto [count_bytes, item_bytes] = property;
        for (std::size_t items = count_bytes > 0 ? take(count_bytes) : 1; items > 0; --items) {
          if (static_cast<Index>(take(item_bytes)) < 0 && is_faces && count_bytes > 0 &&
              properties.data() == &property)
            throw Error("a face has a vertex that is not in the file; export it again");
        }
      }
    }
  }
}

/// Returns the content, after checking that it holds all that its header promises.
std::string whole_ply(const std::string& content, bool is_binary) {
  const std::size_t end = content.find('\n', content.find("end_header"));
  if (end == std::string::npos) throw Truncated();
  const std::string header = plain_lines(std::string_view(content).substr(0, end));
  if (!header.ends_with("\nend_header\n"))  // Assimp would look for that line for ever.
    throw Error("'end_header' is not a line of its own; export it again");
  const Bytes body{std::string_view(content).substr(end + 1),
                   header.find("binary_big_endian") != std::string::npos};
  std::size_t at = 0;
  walk_ply(ply_elements(header), [&](std::size_t bytes) -> std::size_t {
    if (is_binary) return body.number(std::exchange(at, at + bytes), bytes);
    const std::size_t start = body.all.find_first_not_of(" \t\n", at);
    if (start == std::string::npos) throw Truncated();
    at = body.all.find_first_of(" \t\n", start);
    return std::strtoul(&body.all[start], nullptr, 10);
  });
  return content;
}

/// The binary STL in `content`, without the padding that some programs add; empty if it is not one.
std::string_view binary_stl_in(std::string_view content) {
  const std::size_t size = content.size() >= 84 ? 84 + 50 * Bytes{content, false}.number(80, 4) : 0;
  return size > 0 && content.size() - size < 50 ? content.substr(0, size) : "";
}

Decoded read_mesh(std::string_view content, PortKind /*kind*/, const FileOptions& /*options*/) {
  require_memory(mesh_bytes_per_byte * std::ssize(content));
  OwnedData mesh = decode_mesh(content);
  if (mesh.tensor.size() == 0) throw Error("it has no faces; export it again");
  return {std::move(mesh)};
}

const RegisteredFormat mesh_format({
    .name = "mesh",
    .extensions = {".obj", ".stl", ".ply"},
    .kinds = {PortKind::meshes},
    .default_for = {PortKind::meshes},
    .may_be_gzipped = false,
    .most_bytes = Index{1} << 30,
    .read = read_mesh,
});

}  // namespace

OwnedData decode_mesh(std::string_view content) {
  if (content.empty()) throw Error("it is empty");
  const auto& codec = mesh_module.load<MeshCodec>();
  if (const std::string_view stl = binary_stl_in(content); !stl.empty())
    return codec.decode(stl, "stl");
  if (content.starts_with("ply") &&
      content.substr(0, 4096).find("format binary") != std::string::npos)
    return codec.decode(whole_ply(std::string(content), true), "ply");
  const std::string text = plain_lines(content);
  if (text.starts_with("ply\n")) return codec.decode(whole_ply(text, false), "ply");
  if (lower_case(text.substr(0, 5)) == "solid") {
    const std::string stl = lower_case(text);
    if (stl.compare(stl.rfind('\n', stl.size() - 2) + 1, 8, "endsolid") != 0) throw Truncated();
    return codec.decode(stl, "stl");
  }
  if (text.find("\nf ") == std::string::npos && text.find("\nf\t") == std::string::npos)
    throw Error("it has no faces, or is no OBJ, STL or PLY file; export it as one of those");
  return codec.decode(with_leading_zeros(text), "obj");
}

}  // namespace weft::formats
