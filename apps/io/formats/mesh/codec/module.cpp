// Assimp rounds the numbers, splits the polygons and orders the triangles. Checkpoints of `flip`
// hold a hash of the result, so none of that may change.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

#include <cmath>

#include "formats/mesh/codec/prepare.hpp"

namespace weft::formats {
namespace {

// OBJ, STL and PLY have no node transforms to apply.
std::vector<std::array<float, 3>> imported(std::string_view content, const char* format) {
  std::vector<std::array<float, 3>> corners;
  if (content.empty()) return corners;
  Assimp::Importer importer;
  const aiScene* scene =
      importer.ReadFileFromMemory(content.data(), content.size(), aiProcess_Triangulate, format);
  if (scene == nullptr) throw Error(concat("Assimp refuses it: ", importer.GetErrorString()));
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      for (unsigned c = 0; c < 3 && face.mNumIndices == 3; ++c) {
        const aiVector3D& corner = mesh->mVertices[face.mIndices[c]];
        corners.push_back({corner.x, corner.y, corner.z});
      }
    }
  }
  return corners;
}

/// A point amid the corners, if most of them are much nearer to it than to zero. Medians are not
/// misled by a stray corner at zero, and a sample of a few thousand corners is enough for them.
MeshOrigin far_origin(std::span<const std::array<float, 3>> corners) {
  std::vector<MeshPoint> points;
  for (std::size_t i = 0; i < corners.size(); i += corners.size() / 10'000 * 3 + 1) {
    const auto [x, y, z] = corners[i];
    if (std::isfinite(x + y + z)) points.push_back({x, y, z});
  }
  if (points.empty()) return std::nullopt;
  MeshPoint origin{};
  const auto middle = points.begin() + std::ssize(points) / 2;
  for (int a = 0; a < 3; ++a) {
    std::ranges::nth_element(points, middle, {}, [&](const MeshPoint& p) { return p[a]; });
    origin[a] = (*middle)[a];
  }
  const double reach = std::hypot(origin[0], origin[1], origin[2]) / 8;
  const auto near = std::ranges::count_if(points, [&](const MeshPoint& p) {
    return std::hypot(p[0] - origin[0], p[1] - origin[1], p[2] - origin[2]) < reach;
  });
  return 2 * near > std::ssize(points) ? std::optional(origin) : std::nullopt;
}

MeshCorners decode(std::string_view content, MeshSyntax syntax) {
  if (syntax == MeshSyntax::binary_stl) return {imported(content, "stl"), {}};
  const auto read = [&](const MeshOrigin& origin) {
    if (syntax == MeshSyntax::ply) return imported(plain_ply(content, origin), "ply");
    return imported((syntax == MeshSyntax::obj ? plain_obj : plain_stl)(content, origin), "obj");
  };
  MeshCorners corners{read(std::nullopt), {}};
  if (const MeshOrigin origin = far_origin(corners.rounded)) {
    for (const auto& [x, y, z] : read(origin))
      corners.exact.push_back({x + (*origin)[0], y + (*origin)[1], z + (*origin)[2]});
  }
  return corners;
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::MeshCodec weft_codec_assimp{weft::formats::decode};
