#include "formats/mesh/mesh_file.hpp"

#include <cstring>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "formats/format.hpp"

namespace weft::formats {
namespace {

const CodecModule assimp_module("OBJ, STL and PLY", "assimp", "libassimp-dev");
const CodecModule gltf_module("glTF", "tinygltf", "libtinygltf-dev");

/// Assimp's peak memory for each byte of a file in the most compact format.
constexpr Index mesh_bytes_per_byte = 24;

/// The binary STL in `content`, without the padding that some programs add; empty if it is not one.
std::string_view binary_stl_in(std::string_view content) {
  if (content.size() < 84) return "";
  const std::size_t size = 84 + 50 * Bytes{content, false}.number(80, 4);
  const bool is_whole =
      size <= content.size() &&
      (content.size() - size < 50 || content.find_first_not_of('\0', size) == std::string::npos);
  return is_whole ? content.substr(0, size) : "";
}

MeshCorners corners_in(std::string_view content, const std::string& folder) {
  const auto through_assimp = [](std::string_view part, MeshSyntax syntax) {
    require_memory(mesh_bytes_per_byte * std::ssize(part));
    return assimp_module.load<MeshCodec>().decode(part, syntax);
  };
  if (const std::string_view stl = binary_stl_in(content); !stl.empty())
    return through_assimp(stl, MeshSyntax::binary_stl);
  if (content.starts_with("glTF")) return gltf_module.load<GltfCodec>().decode(content, folder);

  // Numbers and keywords are ASCII, so no other encoding of the names and comments matters.
  std::string converted;
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF"))
    content = converted = decode_text(content).utf8;
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);
  content.remove_prefix(std::min(content.find_first_not_of(" \t\r\n"), content.size()));

  const std::string start = lower_case(content.substr(0, 5));
  if (start.substr(0, start.find_first_of(" \t\r\n")) == "ply")
    return through_assimp(content, MeshSyntax::ply);
  if (content.find('\0') != std::string::npos)
    throw Error(
        "it is no OBJ, STL, PLY or glTF file, or it is truncated; export it as one of those");
  if (start.starts_with('{')) return gltf_module.load<GltfCodec>().decode(content, folder);
  return through_assimp(content, start == "solid" ? MeshSyntax::text_stl : MeshSyntax::obj);
}

template <class T>
Tensor triangles_of(const std::vector<std::array<T, 3>>& corners, OwnedData& owner) {
  const Tensor triangles = owner.allocate(dtype_of<T>(), {std::ssize(corners) / 3, 3, 3});
  std::memcpy(triangles.bytes(), corners.data(), std::span(corners).size_bytes());
  return triangles;
}

const RegisteredFormat mesh_format({
    .name = "mesh",
    .extensions = {".obj", ".stl", ".ply", ".gltf", ".glb"},
    .kinds = {PortKind::meshes},
    .default_for = {PortKind::meshes},
    .may_be_gzipped = false,
    .most_bytes = Index{1} << 30,
    .read =
        [](std::string_view content, PortKind, const FileOptions& options) {
          return Decoded{decode_mesh(content, options.folder)};
        },
});

}  // namespace

OwnedData decode_mesh(std::string_view content, const std::string& folder) {
  const MeshCorners corners = corners_in(content, folder);
  if (corners.rounded.empty())
    throw Error("it has no faces; export the surface, and not only its points or lines");
  OwnedData mesh;
  mesh.tensor = triangles_of(corners.rounded, mesh);
  if (!corners.exact.empty())
    mesh.arrays.emplace_back("float64", triangles_of(corners.exact, mesh));
  return mesh;
}

}  // namespace weft::formats
