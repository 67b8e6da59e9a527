#include "formats/mesh/gltf/gltf.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "formats/codec_module.hpp"
#include "formats/mesh/gltf/document.hpp"

namespace weft::formats {
namespace {

const CodecModule draco_module("Draco-compressed glTF", "draco", "libdraco-dev");

constexpr const char* other_gltf_version =
    "its version of glTF is not supported; export it as glTF 2";

/// A 4 x 4 matrix by columns, as glTF stores it.
struct NodeTransform {
  std::vector<double> cells{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

  /// Scales, rotates by the quaternion x, y, z, w, and translates.
  static NodeTransform from_parts(const double* translation, const double* q, const double* scale) {
    // Dividing by the norm undoes the rounding of a quarter turn, which would show far from zero.
    const double norm = std::inner_product(q, q + 4, q, 0.0);
    const double twice = norm > 0 ? 2 / norm : 0;
    NodeTransform result;
    for (std::size_t a = 0; a < 3; ++a) {
      const std::size_t b = (a + 1) % 3;
      const std::size_t c = (a + 2) % 3;
      result.cells[4 * a + a] = scale[a] * (1 - twice * (q[b] * q[b] + q[c] * q[c]));
      result.cells[4 * a + b] = scale[a] * twice * (q[a] * q[b] + q[c] * q[3]);
      result.cells[4 * a + c] = scale[a] * twice * (q[a] * q[c] - q[b] * q[3]);
      result.cells[12 + a] = translation[a];
    }
    return result;
  }

  static NodeTransform of(const GltfItem& node) {
    if (node["matrix"]) return {node["matrix"].reals_or(NodeTransform().cells)};
    return from_parts(node["translation"].reals_or({0, 0, 0}).data(),
                      node["rotation"].reals_or({0, 0, 0, 1}).data(),
                      node["scale"].reals_or({1, 1, 1}).data());
  }

  NodeTransform operator*(const NodeTransform& first) const {
    NodeTransform both{std::vector<double>(16)};
    for (std::size_t i = 0; i < 16; ++i) {
      for (std::size_t k = 0; k < 4; ++k)
        both.cells[i] += cells[4 * k + i % 4] * first.cells[i / 4 * 4 + k];
    }
    return both;
  }

  MeshPoint operator()(const MeshPoint& p) const {
    MeshPoint moved{};
    for (std::size_t a = 0; a < 3; ++a)
      moved[a] = cells[a] * p[0] + cells[4 + a] * p[1] + cells[8 + a] * p[2] + cells[12 + a];
    return moved;
  }

  [[nodiscard]] bool mirrors() const {
    double determinant = 0;
    for (std::size_t a = 0; a < 3; ++a) {
      const std::size_t b = (a + 1) % 3;
      const std::size_t c = (a + 2) % 3;
      determinant += cells[a] * (cells[4 + b] * cells[8 + c] - cells[4 + c] * cells[8 + b]);
    }
    return determinant < 0;
  }
};

GltfPrimitive read_primitive(GltfDocument& file, const GltfItem& primitive) {
  if (const GltfItem draco = primitive["extensions"]["KHR_draco_mesh_compression"]) {
    return draco_module.load<DracoCodec>().decode(
        file.view(draco["bufferView"]),
        static_cast<Index>(draco["attributes"]["POSITION"].count()));
  }
  GltfPrimitive result{file.numbers(primitive["attributes"]["POSITION"], 3), {}};
  if (primitive["indices"]) {
    result.indices = file.numbers(primitive["indices"], 1);
  } else {
    result.indices.resize(result.positions.size() / 3);
    std::iota(result.indices.begin(), result.indices.end(), 0);
  }
  return result;
}

/// The corners of a node's mesh, in the node's own frame, with its morph targets applied.
std::vector<MeshPoint> node_corners(GltfDocument& file, const GltfItem& node) {
  constexpr std::size_t list = 4;
  constexpr std::size_t strip = 5;
  const GltfItem mesh = file["meshes"].at(node["mesh"].count());
  const std::vector<GltfItem> weights = (node["weights"] ? node : mesh)["weights"].items();
  std::vector<MeshPoint> corners;
  for (const GltfItem& primitive : mesh["primitives"].items()) {
    const std::size_t mode = primitive["mode"].count_or(list);
    if (mode < list || !primitive["attributes"]["POSITION"]) continue;  // It is points or lines.
    auto [positions, indices] = read_primitive(file, primitive);
    for (std::size_t t = 0; t < weights.size() && primitive["targets"]; ++t) {
      const GltfItem target = primitive["targets"].at(t)["POSITION"];
      const double weight = weights[t].real();
      if (weight == 0 || !target) continue;
      const std::vector<double> moves = file.numbers(target, 3);
      if (moves.size() != positions.size()) target.refuse();
      for (std::size_t i = 0; i < moves.size(); ++i) positions[i] += weight * moves[i];
    }
    require_memory(3 * (std::ssize(corners) + 3 * std::ssize(indices)) * Index{sizeof(double)});
    for (std::size_t i = 0; i + 2 < indices.size(); i += mode == list ? 3 : 1) {
      const std::array triangle =
          mode == strip ? strip_corners(i) : std::array{mode == list ? i : 0, i + 1, i + 2};
      for (const std::size_t corner : triangle) {
        const double index = indices[corner];
        if (!is_index_below(index, positions.size() / 3)) throw MissingVertex();
        const double* point = &positions[3 * static_cast<std::size_t>(index)];
        corners.push_back({point[0], point[1], point[2]});
      }
    }
  }
  return corners;
}

/// Where the copies of a node's mesh stand in the node's frame.
std::vector<NodeTransform> node_instances(GltfDocument& file, const GltfItem& node) {
  const GltfItem given = node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
  std::size_t count = 1;
  const auto read = [&](const char* name, std::vector<double> usual) {
    if (!given[name]) return usual;
    std::vector<double> values = file.numbers(given[name], usual.size());
    if (values.empty()) given[name].refuse();
    count = std::max(count, values.size() / usual.size());
    return values;
  };
  const std::vector<double> translations = read("TRANSLATION", {0, 0, 0});
  const std::vector<double> rotations = read("ROTATION", {0, 0, 0, 1});
  const std::vector<double> scales = read("SCALE", {1, 1, 1});
  std::vector<NodeTransform> all;
  all.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    all.push_back(NodeTransform::from_parts(&translations[3 * i % translations.size()],
                                            &rotations[4 * i % rotations.size()],
                                            &scales[3 * i % scales.size()]));
  }
  return all;
}

void add_node_mesh(GltfDocument& file, const GltfItem& node, const NodeTransform& to_scene,
                   std::vector<MeshPoint>& all) {
  const std::vector<MeshPoint> corners = node_corners(file, node);
  const std::vector<NodeTransform> instances = node_instances(file, node);
  if (const std::size_t size = all.size() + corners.size() * instances.size();
      size > all.capacity())
    require_memory(3 * byte_count(dtype_of<double>(), {static_cast<Index>(size), 3}));
  for (const NodeTransform& instance : instances) {
    const NodeTransform placed = to_scene * instance;
    const std::size_t second = placed.mirrors() ? 2 : 1;  // The triangles must still face out.
    for (std::size_t i = 0; i < corners.size(); i += 3) {
      all.insert(all.end(), {placed(corners[i]), placed(corners[i + second]),
                             placed(corners[i + 3 - second])});
    }
  }
}

/// The top nodes of the default scene. Without any scene, all the nodes that have no parent.
std::set<std::size_t> root_nodes(const GltfDocument& file) {
  std::set<std::size_t> roots;
  if (!file["scenes"].items().empty()) {
    for (const GltfItem& node : file["scenes"].at(file["scene"].count_or(0))["nodes"].items())
      roots.insert(node.count());
    return roots;
  }
  const std::vector<GltfItem> nodes = file["nodes"].items();
  for (std::size_t i = 0; i < nodes.size(); ++i) roots.insert(i);
  for (const GltfItem& node : nodes) {
    for (const GltfItem& child : node["children"].items()) roots.erase(child.count());
  }
  return roots;
}

void require_supported_gltf(const GltfDocument& file) {
  if (!file["asset"]) throw Error("it is JSON, and not glTF; export it as OBJ, STL, PLY or glTF");
  if (const GltfItem version = file["asset"]["version"];
      !version.is_text() || !version.text().starts_with('2'))
    throw Error(other_gltf_version);
  for (const GltfItem& extension : file["extensionsRequired"].items()) {
    if (extension.text().ends_with("_meshopt_compression"))
      throw Error("meshopt compression is not supported; export it without that");
  }
}

}  // namespace

MeshCorners decode_gltf(std::string_view json, std::string_view binary, const std::string& folder) {
  GltfDocument file(json, binary, folder);
  require_supported_gltf(file);
  MeshCorners corners;
  std::vector<std::pair<std::size_t, NodeTransform>> waiting;  // Each with its parent's transform.
  for (const std::size_t root : root_nodes(file)) waiting.emplace_back(root, NodeTransform());
  for (std::set<std::size_t> seen; !waiting.empty();) {
    const GltfItem node = file["nodes"].at(waiting.back().first);
    if (!seen.insert(waiting.back().first).second) node.refuse();  // Nodes must form a tree.
    const NodeTransform to_scene = waiting.back().second * NodeTransform::of(node);
    waiting.pop_back();
    for (const GltfItem& child : node["children"].items())
      waiting.emplace_back(child.count(), to_scene);
    if (node["mesh"]) add_node_mesh(file, node, to_scene, corners.exact);
  }
  for (const auto& [x, y, z] : corners.exact)
    corners.rounded.push_back(
        {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)});
  return corners;
}

MeshCorners decode_glb(std::string_view content, const std::string& folder) {
  const Bytes header{content, false};
  if (header.number(4, 4) != 2) throw Error(other_gltf_version);
  const Bytes all{header.text(0, header.number(8, 4)), false};
  const std::string_view json = all.text(20, all.number(12, 4));
  const std::size_t next = 20 + json.size();
  const bool has_binary = next + 8 <= all.all.size() && all.text(next + 4, 3) == "BIN";
  return decode_gltf(json, has_binary ? all.text(next + 8, all.number(next, 4)) : "", folder);
}

}  // namespace weft::formats
