#include <flip/geometry/parts.hpp>

#include <flip/geometry/cavities.hpp>
#include <numerics/disjoint_sets.hpp>

#include <algorithm>
#include <map>

namespace weft::flip {
namespace {

using Edge = std::array<Index, 2>;

/// An indexed mesh. Each face's vertices are in ascending order, and no face is repeated.
struct Welded {
  std::vector<Vec3> vertices;
  std::vector<std::array<Index, 3>> faces;
  std::vector<Index> corners;  // The vertex of each corner of the input triangles.
};

/// Merges the corners that round to the same 1/1024 of a cell.
Welded weld(std::span<const Triangle> triangles) {
  std::vector<std::array<Index, 4>> corners;  // The rounded position, and the corner's number.
  for (const Triangle& triangle : triangles) {
    for (const Vec3 corner : triangle.corners) {
      corners.push_back({std::llround(corner.x * 1024), std::llround(corner.y * 1024),
                         std::llround(corner.z * 1024), std::ssize(corners)});
    }
  }
  std::sort(corners.begin(), corners.end());
  Welded mesh{{}, decltype(Welded::faces)(triangles.size()), {}};
  for (auto corner = corners.begin(); corner != corners.end(); ++corner) {
    const Index which = corner->back();
    if (corner == corners.begin() ||
        !std::equal(corner->begin(), corner->begin() + 3, corner[-1].begin())) {
      mesh.vertices.push_back(triangles[which / 3].corners[which % 3]);
    }
    mesh.faces[which / 3][which % 3] = std::ssize(mesh.vertices) - 1;
  }
  for (auto& face : mesh.faces) {
    mesh.corners.insert(mesh.corners.end(), face.begin(), face.end());
    std::sort(face.begin(), face.end());
  }
  std::erase_if(mesh.faces,
                [](const auto& face) { return face[0] == face[1] || face[1] == face[2]; });
  std::sort(mesh.faces.begin(), mesh.faces.end());
  mesh.faces.erase(std::unique(mesh.faces.begin(), mesh.faces.end()), mesh.faces.end());
  return mesh;
}

/// The boundary edges, which belong to an odd number of faces.
std::vector<Edge> open_edges(const Welded& mesh) {
  std::vector<Edge> all;
  for (const auto& [a, b, c] : mesh.faces) all.insert(all.end(), {{a, b}, {b, c}, {a, c}});
  std::sort(all.begin(), all.end());
  std::vector<Edge> open;
  for (const Edge& edge : all) {
    if (!open.empty() && open.back() == edge) {
      open.pop_back();
    } else {
      open.push_back(edge);
    }
  }
  return open;
}

float area_of(std::span<const Triangle> triangles) {
  double area = 0;
  for (const Triangle& triangle : triangles) area += length(triangle.normal());
  return static_cast<float>(area);
}

/// Closes a hole with a fan of triangles from the middle of its rim.
std::vector<Triangle> cap_for(std::span<const Edge> rim, std::span<const Vec3> vertices) {
  Box box;
  for (const auto& [a, b] : rim) box.add((vertices[a] + vertices[b]) * 0.5F);
  std::vector<Triangle> cap;
  for (const auto& [a, b] : rim) cap.push_back({{vertices[a], vertices[b], box.middle()}});
  return cap;
}

struct Part {
  std::vector<Triangle> faces;
  std::vector<std::vector<Triangle>> caps;
  double volume = 0;  // Negative if the input triangles face inwards.
};

/// The kinds of hole, from the most to the least likely to be a modelling mistake.
enum class Hole : std::uint8_t { flaw, unclear, opening };

/// A flaw is one missing face, or a hole too narrow to flow through. An intended opening, like a
/// bottle's neck or the top of a box, has many edges or a large part of the area.
Hole widest_hole(const Part& part) {
  const float whole_area = area_of(part.faces);
  Hole widest = Hole::flaw;
  for (const std::vector<Triangle>& cap : part.caps) {
    const float area = area_of(cap);
    const float fraction = area / whole_area;
    if (cap.size() == 3 && fraction < 0.1F) continue;
    const bool is_narrow = area < 3;
    if (fraction >= 0.03F || (cap.size() > 12 && !is_narrow)) return Hole::opening;
    const bool is_like_a_face =
        cap.size() == 4 && fraction * static_cast<float>(part.faces.size()) > 0.5F;
    if (!is_narrow && !is_like_a_face) widest = Hole::unclear;
  }
  return widest;
}

std::map<Index, Part> connected_parts(const Welded& mesh) {
  const std::vector<Vec3>& vertices = mesh.vertices;
  DisjointSets joined(vertices.size());
  for (const auto& [a, b, c] : mesh.faces) {
    joined.join(a, b);
    joined.join(a, c);
  }
  std::map<Index, Part> parts;
  for (const auto& [a, b, c] : mesh.faces)
    parts[joined.of(a)].faces.push_back({{vertices[a], vertices[b], vertices[c]}});
  for (std::size_t i = 0; i < mesh.corners.size(); i += 3) {
    const auto part = parts.find(joined.of(mesh.corners[i]));
    if (part == parts.end()) continue;  // The triangle has no area.
    const auto arm = [&](int c) { return vertices[mesh.corners[i + c]] - vertices[part->first]; };
    part->second.volume += dot(arm(0), cross(arm(1), arm(2))) / 6;
  }

  const std::vector<Edge> open = open_edges(mesh);
  DisjointSets linked(vertices.size());
  for (const auto& [a, b] : open) linked.join(a, b);
  std::map<Index, std::vector<Edge>> rims;
  for (const Edge& edge : open) rims[linked.of(edge[0])].push_back(edge);
  for (const auto& [vertex, rim] : rims)
    parts[joined.of(vertex)].caps.push_back(cap_for(rim, vertices));
  return parts;
}

}  // namespace

Parts find_parts(std::span<const Triangle> triangles, std::optional<bool> are_solid,
                 bool closes_all_holes) {
  Parts found;
  std::vector<double> volumes;
  for (auto& item : connected_parts(weld(triangles))) {
    Part& part = item.second;
    const Hole hole = are_solid || closes_all_holes ? Hole::flaw : widest_hole(part);
    if (!are_solid.value_or(hole != Hole::opening)) {
      found.sheets.insert(found.sheets.end(), part.faces.begin(), part.faces.end());
      continue;
    }
    for (const auto& cap : part.caps) part.faces.insert(part.faces.end(), cap.begin(), cap.end());
    found.closed_holes += std::ssize(part.caps);
    found.has_unclear_hole |= hole == Hole::unclear;
    found.solids.push_back(std::move(part.faces));
    volumes.push_back(part.volume);
  }
  if (!are_solid) merge_cavities(found.solids, volumes);
  return found;
}

}  // namespace weft::flip
