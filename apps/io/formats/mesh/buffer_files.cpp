#include "formats/mesh/buffer_files.hpp"

#include "files/bytes.hpp"
#include "files/files.hpp"
#include "formats/json/json.hpp"

namespace weft::formats {
namespace {

/// Empty unless the file is glTF.
std::string gltf_json_of(const std::filesystem::path& mesh) {
  constexpr Index glb_header = 20;
  const std::string start = read_start(mesh, 256);
  if (start.starts_with("glTF") && std::ssize(start) > glb_header)
    return read_start(mesh, glb_header + static_cast<Index>(Bytes{start, false}.number(12, 4)))
        .substr(glb_header);
  const bool is_json = start.find_first_not_of("\xEF\xBB\xBF \t\r\n") == start.find('{') &&
                       start.find('{') != std::string::npos;
  return is_json ? read_file(mesh) : "";
}

std::string percent_decoded(std::string_view uri) {
  std::string name;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    const bool is_code =
        uri[i] == '%' && i + 2 < uri.size() &&
        uri.substr(i + 1, 2).find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
    name += is_code ? from_hex(uri.substr(i + 1, 2)) : std::string{uri[i]};
    if (is_code) i += 2;
  }
  return name;
}

}  // namespace

std::vector<std::filesystem::path> buffer_files_of(const std::filesystem::path& mesh) try {
  std::vector<std::filesystem::path> files;
  const std::string json = gltf_json_of(mesh);
  if (json.empty()) return files;
  const Options description = parse_attributes(json);
  const auto* buffers = find_item<Value::List>(description, "buffers");
  for (const Value& buffer : buffers != nullptr ? *buffers : Value::List()) {
    const auto* table = buffer.get_if<Options>();
    const auto* uri = table != nullptr ? find_item<std::string>(*table, "uri") : nullptr;
    if (uri == nullptr || uri->starts_with("data:")) continue;
    // The reader refuses a buffer outside the file's own folder.
    const std::filesystem::path name =
        std::filesystem::path(percent_decoded(*uri)).lexically_normal();
    std::error_code ignored;
    if (!name.empty() && name.is_relative() && *name.begin() != ".." &&
        std::filesystem::is_regular_file(mesh.parent_path() / name, ignored))
      files.push_back(mesh.parent_path() / name);
  }
  return files;
} catch (const Error&) {
  return {};
}

}  // namespace weft::formats
