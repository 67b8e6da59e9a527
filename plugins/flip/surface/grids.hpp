// The surface as signed distances in a band round it, and the velocity at the cells' centres.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/grid/volume.hpp>
#include <flip/liquid.hpp>

namespace weft::flip {
namespace kernels {

/// One sweep of Jacobi for |grad phi| = 1, with Godunov's upwind differences. A cell beside the
/// surface takes its distance from where the mesh cuts its edges.
struct Redistance {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  const float* values;  // That the mesh is made from.
  float level;
  const float* from;  // Both hold the band's width less the distance, so that zero is far.
  float* to;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    float steepness = 0;
    Vec3 nearest;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      const Index step = lattice.stride(a);
      const float cut = greater(over_cut(i, i - step), over_cut(i, i + step));
      steepness += cut * cut;
      nearest[a] = Grids::band - greater(from[i - step], from[i + step]);
    }
    to[i] = Grids::band -
            (steepness > 0 ? 1 / std::sqrt(steepness) : lesser(upwind(nearest), Grids::band));
  }

  /// 1 over the share of the way to j at which the surface lies, or 0.
  [[nodiscard]] WEFT_KERNEL float over_cut(Index i, Index j) const {
    if ((values[i] > level) == (values[j] > level)) return 0;
    return 1 / clamped((values[i] - level) / (values[i] - values[j]), 0.01F, 0.99F);
  }

  WEFT_KERNEL static float upwind(Vec3 near) {
    const float a = lesser(near.x, lesser(near.y, near.z));
    const float c = greater(near.x, greater(near.y, near.z));
    const float b = near.x + near.y + near.z - a - c;
    if (a + 1 <= b) return a + 1;
    const float of_two = (a + b + std::sqrt(2 - (a - b) * (a - b))) / 2;
    if (of_two <= c) return of_two;
    const float sum = a + b + c;
    return (sum + std::sqrt(greater(sum * sum - 3 * (dot(near, near) - 1), 0.0F))) / 3;
  }
};

struct EmitGrids {
  static constexpr bool vectorises_itself = true;

  Redistance field;
  VelocityNow velocity;
  float cell_size;
  Index first_plane;
  float* distances;
  Vec3* velocities;

  WEFT_KERNEL void operator()(Index x, Index z, Index y) const {
    const Lattice& lattice = field.lattice;
    const Index i = lattice.index(x, y, z);
    const Index place = ((z - first_plane) * lattice.cells[1] + y) * lattice.cells[0] + x;
    const bool is_inside = field.values[i] > field.level;
    distances[place] = (Grids::band - field.from[i]) * (is_inside ? -cell_size : cell_size);
    velocities[place] = is_inside || field.from[i] > 0
                            ? velocity(lattice.centre(x, z * lattice.lines + y)) * cell_size
                            : Vec3{};
  }
};

}  // namespace kernels

/// From the values whose `level` is the surface.
template <Executor Ex>
Grids sample_grids(const Volume<Ex>& volume, const Region& around, const Cells<float>& values,
                   float level, const VelocityNow& velocity, float cell_size) {
  Ex& ex = volume.executor();
  const Lattice& lattice = volume.lattice();
  const Region band = volume.region(dilated(dilated(around.spans, lattice), lattice));
  std::array fields{volume.template field<float>(), volume.template field<float>()};
  kernels::Redistance sweep{lattice, values.data, level, fields[0].data, fields[1].data};
  for (int turn = 1; turn <= 6; ++turn) {
    volume.for_each(band, sweep, 4);
    volume.exchange(fields[turn % 2]);
    sweep.from = std::exchange(sweep.to, fields[1 - turn % 2].data);
  }
  const auto [nx, ny, nz] = lattice.cells;
  const Interval planes = volume.planes() & Interval{0, nz};
  const Buffer<float> distances(ex.arena(), planes.size() * ny * nx);
  const Buffer<Vec3> velocities(ex.arena(), distances.size());
  ex.for_each({{0, nx}, planes, ny}, kernels::EmitGrids{sweep, velocity, cell_size, planes.begin,
                                                        distances.data(), velocities.data()});
  return {download(ex, distances), download(ex, velocities)};
}

}  // namespace weft::flip
