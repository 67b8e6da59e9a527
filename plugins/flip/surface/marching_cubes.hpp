// The liquid's surface as triangles. The cells' centres are the cubes' corners, and each owns the
// vertices on its three edges upwards. Counting first fixes everyone's place, with no atomics.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/grid/volume.hpp>
#include <flip/liquid.hpp>
#include <flip/surface/cube_table.hpp>
#include <flip/surface/surface.hpp>

namespace weft::flip {
namespace kernels {

/// Smoothing hides the particles, but would also erase sheets and drops, so where a cell is much
/// fuller than its surroundings it keeps most of that. At a solid the surface follows the solid.
struct MeshField {
  static constexpr bool vectorises_itself = true;

  Fullness fullness;
  Obstacles obstacles;
  float level;
  float* values;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Lattice& lattice = fullness.lattice;
    const Index i = lattice.index(x, line);
    const Vec3 centre = lattice.centre(x, line);
    const float own = lesser(fullness.density[i], 1.0F);
    float value = lesser(greater(fullness.smooth(i), own - 0.15F), level + 0.5F);
    if (fullness.solids[i].clearance == 0 || fullness.solids[i].is_swept) {
      value = lattice.is_wall(centre) ? level - 0.5F
                                      : lesser(value, level + obstacles.distance(centre));
    }
    values[i] = value;
  }
};

/// Where a corner's vertices and its cube's triangles start, among those of its line.
struct Firsts {
  std::uint16_t vertex, triangle;
};

struct Cubes {
  Lattice lattice;
  const float* values;
  float level;
  const CubeCase* cases;
  Firsts* firsts;
  Index first_line;
  Index *line_vertices, *line_triangles;  // From that line on.

  [[nodiscard]] WEFT_KERNEL bool is_inside(Index i) const { return values[i] > level; }
  [[nodiscard]] WEFT_KERNEL bool crosses(Index i, int axis) const {
    return is_inside(i) != is_inside(i + lattice.stride(axis));
  }

  /// On a corner's edges before that axis.
  [[nodiscard]] WEFT_KERNEL int vertices_before(Index i, int axis) const {
    int count = 0;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) count += a < axis && crosses(i, a) ? 1 : 0;
    return count;
  }

  [[nodiscard]] WEFT_KERNEL const CubeCase& case_at(Index i) const {
    int inside = 0;
    WEFT_UNROLL
    for (int c = 0; c < 8; ++c)
      inside |=
          (is_inside(i + c % 2 + c / 2 % 2 * lattice.stride(1) + c / 4 * lattice.stride(2)) ? 1 : 0)
          << c;
    return cases[inside];
  }

  [[nodiscard]] WEFT_KERNEL Index vertex(Index x, Index line, int axis) const {
    const Index i = lattice.index(x, line);
    return line_vertices[line - first_line] + firsts[i].vertex + vertices_before(i, axis);
  }
};

struct CountInLine {
  static constexpr bool vectorises_itself = true;

  Cubes cubes;
  const Interval* spans;

  WEFT_KERNEL void operator()(Index /*x*/, Index line, Index /*plane*/) const {
    Firsts next{};
    for (Index x = spans[line].begin; x < spans[line].end; ++x) {
      const Index i = cubes.lattice.index(x, line);
      cubes.firsts[i] = next;
      next.vertex += cubes.vertices_before(i, 3);
      next.triangle += cubes.case_at(i).triangles;
    }
    cubes.line_vertices[line - cubes.first_line] = next.vertex;
    cubes.line_triangles[line - cubes.first_line] = next.triangle;
  }
};

struct EmitVertices {
  static constexpr bool vectorises_itself = true;

  Cubes cubes;
  VelocityNow velocity;
  float cell_size;
  Vertex* vertices;

  [[nodiscard]] WEFT_KERNEL Vec3 downhill(Index i) const {
    const auto drop = [&](int a) {
      return cubes.values[i - cubes.lattice.stride(a)] - cubes.values[i + cubes.lattice.stride(a)];
    };
    return {drop(0), drop(1), drop(2)};
  }

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Lattice& lattice = cubes.lattice;
    const Index i = lattice.index(x, line);
    WEFT_ROLLED
    for (int axis = 0; axis < 3; ++axis) {
      if (!cubes.crosses(i, axis)) continue;
      const Index j = i + lattice.stride(axis);
      const float t = clamped((cubes.values[i] - cubes.level) / (cubes.values[i] - cubes.values[j]),
                              0.01F, 0.99F);
      const Vec3 point = clamped(lattice.centre(x, line) + Vec3::unit(axis) * t, Vec3::all(1),
                                 lattice.size() - Vec3::all(1));
      const Vec3 outwards = Vec3::unit(axis) * (cubes.is_inside(i) ? 1.0F : -1);
      vertices[cubes.vertex(x, line, axis)] = {
          point * cell_size, normalised(downhill(i) * (1 - t) + downhill(j) * t, outwards),
          velocity(point) * cell_size};
    }
  }
};

struct EmitTriangles {
  static constexpr bool vectorises_itself = true;

  Cubes cubes;
  std::uint32_t* corners;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = cubes.lattice.index(x, line);
    const CubeCase& cube = cubes.case_at(i);
    const Index first = cubes.line_triangles[line - cubes.first_line] + cubes.firsts[i].triangle;
    for (int n = 0; n < 3 * cube.triangles; ++n) {
      const int c = cube.edges[n] / 3;
      corners[3 * first + n] = static_cast<std::uint32_t>(cubes.vertex(
          x + c % 2, line + c / 2 % 2 + c / 4 * cubes.lattice.lines, cube.edges[n] % 3));
    }
  }
};

}  // namespace kernels

/// Set on `near`, with its halo.
template <Executor Ex>
Cells<float> mesh_field(const Volume<Ex>& volume, const Region& near, kernels::MeshField field) {
  Cells<float> values = volume.template field<float>();
  field.values = values.data;
  volume.for_each(near, field, 10);
  volume.exchange(values, 3);
  return values;
}

/// `around` is a cell wider than where the values are set.
template <Executor Ex>
Mesh march_cubes(const Volume<Ex>& volume, const Region& around, const Cells<float>& values,
                 float level, kernels::EmitVertices emit) {
  Ex& ex = volume.executor();
  if (volume.planes().empty()) return {};

  // The last cubes use the vertices of the next rank's first plane, which both number alike.
  const Interval planes{volume.planes().begin, volume.planes().end + 1};
  const Interval lines = volume.lines_of(planes);
  const Cells<kernels::Firsts> firsts = volume.template field<kernels::Firsts>();
  const Buffer<CubeCase> cases = upload(ex, cube_cases());
  const Buffer<Index> line_vertices = upload(ex, std::vector<Index>(lines.size() + 1));
  const Buffer<Index> line_triangles = upload(ex, std::vector<Index>(lines.size() + 1));
  emit.cubes = {volume.lattice(),     values.data,          level,
                cases.data(),         firsts.data,          lines.begin,
                line_vertices.data(), line_triangles.data()};
  const Range corners = volume.range(around, planes);
  ex.for_each(Range{.x = {0, 1}, .y = corners.y, .cost = 256},
              kernels::CountInLine{emit.cubes, around.uploaded.data()});
  ex.exclusive_scan(line_vertices.data(), line_vertices.size());
  ex.exclusive_scan(line_triangles.data(), line_triangles.size());

  const auto total_before = [&](const Buffer<Index>& starts, Index line) {
    Index total = 0;
    ex.download(&total, starts.data() + (line - lines.begin), sizeof total);
    return total;
  };
  const Index own_end = volume.lines_of(volume.planes()).end;
  const Buffer<Vertex> vertices(ex.arena(), total_before(line_vertices, lines.end));
  const Buffer<std::uint32_t> triangles(ex.arena(), 3 * total_before(line_triangles, own_end));
  emit.vertices = vertices.data();
  ex.for_each(corners, emit);
  volume.for_each(around, kernels::EmitTriangles{emit.cubes, triangles.data()}, 4);
  return {download(ex, vertices), download(ex, triangles), total_before(line_vertices, own_end)};
}

}  // namespace weft::flip
