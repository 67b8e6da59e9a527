// No other file includes Draco.
#include <draco/compression/decode.h>

#include "formats/mesh/gltf/gltf.hpp"

namespace weft::formats {
namespace {

GltfPrimitive decode(std::string_view content, Index position_id) {
  draco::DecoderBuffer buffer;
  buffer.Init(content.data(), content.size());
  const auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
  const draco::Mesh* mesh = decoded.ok() ? decoded.value().get() : nullptr;
  const draco::PointAttribute* positions =
      mesh != nullptr ? mesh->GetAttributeByUniqueId(position_id) : nullptr;
  if (positions == nullptr) throw Error("a mesh that Draco compressed is damaged; export it again");
  GltfPrimitive result;
  result.positions.resize(std::size_t{3} * mesh->num_points());
  for (draco::PointIndex i(0); i < mesh->num_points(); ++i) {
    positions->ConvertValue(positions->mapped_index(i), 3,
                            &result.positions[std::size_t{3} * i.value()]);
  }
  for (draco::FaceIndex i(0); i < mesh->num_faces(); ++i) {
    for (const draco::PointIndex& corner : mesh->face(i)) result.indices.push_back(corner.value());
  }
  return result;
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::DracoCodec weft_codec_draco{weft::formats::decode};
