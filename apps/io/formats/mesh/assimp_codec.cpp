// No other file includes Assimp.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/Importer.hpp>

#include "formats/mesh/mesh_file.hpp"

namespace weft::formats {
namespace {

/// Must run before Assimp's post-processing, which trusts the indices.
void check_indices(const aiMesh& mesh) {
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices == 0) throw Error("a face has no vertices; export it again");
    for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
      if (index >= mesh.mNumVertices)
        throw Error("a face has a vertex that is not in the file; export it again");
    }
  }
}

// OBJ, STL and PLY have no node transforms to apply.
OwnedData decode(std::string_view content, const char* format) {
  Assimp::Importer importer;
  const auto checked = [&](const aiScene* scene) {
    if (scene == nullptr) throw Error(concat("Assimp refuses it: ", importer.GetErrorString()));
    return std::span(scene->mMeshes, scene->mNumMeshes);
  };
  for (const aiMesh* mesh :
       checked(importer.ReadFileFromMemory(content.data(), content.size(), 0, format)))
    check_indices(*mesh);
  std::vector<float> corners;
  for (const aiMesh* mesh : checked(importer.ApplyPostProcessing(aiProcess_Triangulate))) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      for (unsigned c = 0; c < 3 && face.mNumIndices == 3; ++c) {
        const aiVector3D& corner = mesh->mVertices[face.mIndices[c]];
        corners.insert(corners.end(), {corner.x, corner.y, corner.z});
      }
    }
  }
  OwnedData result;
  result.tensor = result.allocate(dtype_of<float>(), {std::ssize(corners) / 9, 3, 3});
  std::ranges::copy(corners, result.tensor.data<float>());
  return result;
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::MeshCodec weft_codec_assimp{weft::formats::decode};
