// Collects the triangles of a glTF scene. Every index that the file gives goes through at().
#include <boost/qvm/all.hpp>

#include <cstring>
#include <numeric>
#include <set>

#include "formats/mesh/gltf/codec/load.hpp"

namespace weft::formats {
namespace {

namespace qvm = boost::qvm;
using tinygltf::Model;
using Numbers = std::vector<double>;
using Transform = qvm::mat<double, 4, 4>;
using Point = qvm::vec<double, 3>;

/// The numbers that `place` has in its buffer view, in elements of `width`.
Numbers stored(const Model& model, const auto& place, int type, bool is_normalized,
               std::size_t count, std::size_t width) {
  const tinygltf::BufferView& view = model.bufferViews.at(place.bufferView);
  const std::vector<unsigned char>& buffer = model.buffers.at(view.buffer).data;
  const std::string_view bytes =
      std::string_view(reinterpret_cast<const char*>(buffer.data()), buffer.size())
          .substr(view.byteOffset, view.byteLength)
          .substr(place.byteOffset);
  const auto read = [&]<class T>(T value) {
    const std::size_t size = width * sizeof(T);
    const std::size_t stride = std::max(size, view.byteStride);
    if (count > (bytes.size() + stride - size) / stride)
      throw DamagedGltf("an accessor goes past the end of its buffer view");
    constexpr auto one = static_cast<double>(std::numeric_limits<T>::max());
    Numbers values(count * width);
    for (std::size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&value, &bytes[i / width * stride + i % width * sizeof(T)], sizeof(T));
      values[i] = is_normalized && std::is_integral_v<T> ? std::max(value / one, -1.0) : value;
    }
    return values;
  };
  if (type == TINYGLTF_COMPONENT_TYPE_BYTE) return read(std::int8_t());
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE) return read(std::uint8_t());
  if (type == TINYGLTF_COMPONENT_TYPE_SHORT) return read(std::int16_t());
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT) return read(std::uint16_t());
  if (type == TINYGLTF_COMPONENT_TYPE_INT) return read(std::int32_t());
  if (type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT) return read(std::uint32_t());
  if (type == TINYGLTF_COMPONENT_TYPE_FLOAT) return read(float());
  throw DamagedGltf("an accessor has an unknown type");
}

/// The numbers of an accessor, whose elements must have `width` components.
Numbers numbers(const Model& model, int index, std::size_t width) {
  const tinygltf::Accessor& accessor = model.accessors.at(index);
  const std::size_t count = accessor.count;
  if (std::cmp_not_equal(tinygltf::GetNumComponentsInType(accessor.type), width) ||
      count >> 32U != 0)
    throw DamagedGltf("an accessor has the wrong shape");
  const auto read = [&](const auto& place, std::size_t elements) {
    return stored(model, place, accessor.componentType, accessor.normalized, elements, width);
  };
  require_memory(static_cast<Index>(count * width * sizeof(double)));
  Numbers values = accessor.bufferView >= 0 ? read(accessor, count) : Numbers(count * width);
  if (const auto& sparse = accessor.sparse; sparse.isSparse) {
    const Numbers places =
        stored(model, sparse.indices, sparse.indices.componentType, false, sparse.count, 1);
    const Numbers changed = read(sparse.values, sparse.count);
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (!is_index_below(places[i], count)) throw MissingVertex();
      std::copy_n(&changed[i * width], width, &values[static_cast<std::size_t>(places[i]) * width]);
    }
  }
  return values;
}

Point point_at(const Numbers& all, std::size_t i) {
  return {all.at(3 * i), all.at(3 * i + 1), all.at(3 * i + 2)};
}

Transform node_transform(const tinygltf::Node& node) {
  Transform result = qvm::identity_mat<double, 4>();
  for (int i = 0; i < 16 && !node.matrix.empty(); ++i) result.a[i % 4][i / 4] = node.matrix.at(i);
  if (!node.translation.empty()) result *= qvm::translation_mat(point_at(node.translation, 0));
  if (const Numbers& q = node.rotation; !q.empty()) {
    const qvm::quat<double> turn{q.at(3), q[0], q[1], q[2]};
    // Normalising undoes the rounding of a quarter turn, which would show far from zero.
    if (qvm::mag(turn) > 0) result *= qvm::convert_to<Transform>(qvm::normalized(turn));
  }
  if (!node.scale.empty()) result *= qvm::diag_mat(qvm::XYZ1(point_at(node.scale, 0)));
  return result;
}

void add_primitive(const Model& model, const tinygltf::Primitive& primitive,
                   const Numbers& morph_weights, const Transform& to_scene, MeshCorners& all) {
  const int mode = primitive.mode;
  if (mode < TINYGLTF_MODE_TRIANGLES || !primitive.attributes.contains("POSITION")) return;
  Numbers positions = numbers(model, primitive.attributes.at("POSITION"), 3);
  for (std::size_t t = 0; t < std::min(morph_weights.size(), primitive.targets.size()); ++t) {
    if (morph_weights[t] == 0 || !primitive.targets[t].contains("POSITION")) continue;
    const Numbers moves = numbers(model, primitive.targets[t].at("POSITION"), 3);
    for (std::size_t i = 0; i < positions.size(); ++i)
      positions[i] += morph_weights[t] * moves.at(i);
  }
  Numbers indices(positions.size() / 3);
  std::iota(indices.begin(), indices.end(), 0);
  if (primitive.indices >= 0) indices = numbers(model, primitive.indices, 1);

  const bool is_list = mode == TINYGLTF_MODE_TRIANGLES;
  const bool mirrors = qvm::determinant(to_scene) < 0;
  const std::size_t size = all.exact.size() + indices.size() * (is_list ? 1 : 3);
  if (size > all.exact.capacity()) require_memory(static_cast<Index>(3 * size * sizeof(MeshPoint)));
  for (std::size_t i = 0; i + 2 < indices.size(); i += is_list ? 3 : 1) {
    std::array triangle{is_list ? i : 0, i + 1, i + 2};
    if (mode == TINYGLTF_MODE_TRIANGLE_STRIP) triangle = strip_corners(i);
    if (mirrors) std::swap(triangle[1], triangle[2]);  // It must still face out.
    for (const std::size_t corner : triangle) {
      if (!is_index_below(indices[corner], positions.size() / 3)) throw MissingVertex();
      const Point own = point_at(positions, static_cast<std::size_t>(indices[corner]));
      const auto [x, y, z] = std::to_array(qvm::transform_point(to_scene, own).a);
      all.exact.push_back({x, y, z});
      all.rounded.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
    }
  }
}

/// The top nodes of the default scene. Without any scene, all the nodes that have no parent.
std::set<int> root_nodes(const Model& model) {
  if (!model.scenes.empty()) {
    const std::vector<int>& nodes = model.scenes.at(std::max(model.defaultScene, 0)).nodes;
    return {nodes.begin(), nodes.end()};
  }
  std::set<int> roots;
  for (int i = 0; i < std::ssize(model.nodes); ++i) roots.insert(i);
  for (const tinygltf::Node& node : model.nodes) {
    for (const int child : node.children) roots.erase(child);
  }
  return roots;
}

MeshCorners decode(std::string_view content, const std::string& folder) try {
  const Model model = load_gltf(content, folder);
  MeshCorners corners;
  std::vector<std::pair<int, Transform>> waiting;  // Each node with its parent's transform.
  for (const int root : root_nodes(model))
    waiting.emplace_back(root, qvm::identity_mat<double, 4>());
  for (std::set<int> seen; !waiting.empty();) {
    const tinygltf::Node& node = model.nodes.at(waiting.back().first);
    if (!seen.insert(waiting.back().first).second)
      throw DamagedGltf("its nodes form a cycle, or one has two parents");
    const Transform to_scene = waiting.back().second * node_transform(node);
    waiting.pop_back();
    for (const int child : node.children) waiting.emplace_back(child, to_scene);
    if (node.mesh < 0) continue;
    if (node.extensions.contains("EXT_mesh_gpu_instancing"))
      throw Error("EXT_mesh_gpu_instancing is not supported; export it with a node for each copy");
    const tinygltf::Mesh& mesh = model.meshes.at(node.mesh);
    const Numbers& weights = node.weights.empty() ? mesh.weights : node.weights;
    for (const tinygltf::Primitive& primitive : mesh.primitives)
      add_primitive(model, primitive, weights, to_scene, corners);
  }
  return corners;
} catch (const std::out_of_range&) {
  throw DamagedGltf("it refers to something that it does not hold");
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::GltfCodec weft_codec_tinygltf{weft::formats::decode};
