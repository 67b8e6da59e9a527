// Marching cubes. The cell centres are the cubes' corners, and each corner owns the vertices on its
// three edges in the positive directions. A counting pass fixes every output index, with no
// atomics.
#pragma once

#include <flip/grid/interpolation.hpp>
#include <flip/outputs/arrays.hpp>
#include <flip/scene/shape.hpp>
#include <flip/surface/level_set.hpp>
#include <flip/surface/scratch.hpp>

namespace weft::flip::kernels {

/// Computes the field whose isosurface is the mesh. Smoothing hides the particles, but would also
/// erase sheets and drops, so a cell that is much fuller than its neighbours keeps most of its own
/// value. At a solid, the surface follows the solid.
struct MeshField {
  static constexpr bool vectorises_itself = true;

  LiquidFraction fraction;
  Obstacles obstacles;
  float level;
  float* values;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Lattice& lattice = fraction.lattice;
    const Index i = lattice.index(x, line);
    const Vec3 centre = lattice.centre(x, line);
    const float own = lesser(fraction.density[i], 1.0F);
    float value = lesser(greater(fraction.smooth(i), own - 0.15F), level + 0.5F);
    if (fraction.solids[i].clearance == 0 || fraction.solids[i].is_swept) {
      value = lattice.is_wall(centre) ? level - 0.5F
                                      : lesser(value, level + obstacles.distance(centre));
    }
    values[i] = value;
  }
};

struct Cubes {
  Lattice lattice;
  const float* values;
  float level;
  const CubeCase* cases;
  OffsetsInLine* offsets;
  Index first_line;
  Index *line_vertices, *line_triangles;  // Offsets for each line from `first_line` on.

  [[nodiscard]] WEFT_KERNEL bool is_inside(Index i) const { return values[i] > level; }
  [[nodiscard]] WEFT_KERNEL bool crosses(Index i, int axis) const {
    return is_inside(i) != is_inside(i + lattice.stride(axis));
  }

  /// The number of vertices on a corner's edges along the axes before `axis`.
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
    return line_vertices[line - first_line] + offsets[i].vertex + vertices_before(i, axis);
  }
};

struct CountInLine {
  static constexpr bool vectorises_itself = true;

  Cubes cubes;
  const Interval* spans;

  WEFT_KERNEL void operator()(Index /*x*/, Index line, Index /*plane*/) const {
    OffsetsInLine next{};
    for (Index x = spans[line].begin; x < spans[line].end; ++x) {
      const Index i = cubes.lattice.index(x, line);
      cubes.offsets[i] = next;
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
  GridVelocity velocity;
  float cell_size;
  Vertex* vertices;

  [[nodiscard]] WEFT_KERNEL Vec3 negative_gradient(Index i) const {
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
          point * cell_size,
          normalised(negative_gradient(i) * (1 - t) + negative_gradient(j) * t, outwards),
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
    const Index first = cubes.line_triangles[line - cubes.first_line] + cubes.offsets[i].triangle;
    for (int n = 0; n < 3 * cube.triangles; ++n) {
      const int c = cube.edges[n] / 3;
      corners[3 * first + n] = static_cast<std::uint32_t>(cubes.vertex(
          x + c % 2, line + c / 2 % 2 + c / 4 * cubes.lattice.lines, cube.edges[n] % 3));
    }
  }
};

}  // namespace weft::flip::kernels
