// The kernels that compute a frame's metrics, and export its particles and its pressure.
#pragma once

#include <flip/grid/geometry.hpp>
#include <flip/grid/interpolation.hpp>
#include <flip/outputs/arrays.hpp>
#include <flip/particles/particle_view.hpp>

namespace weft::flip::kernels {

/// Particles hold their velocities from half a sub-step ago. This advances them to the present.
template <int lanes>
struct ParticleVelocity {
  Sampler<false> grid;
  ParticleView particles;
  float elapsed;  // The fraction of the grid's change that lies before the present.

  [[nodiscard]] WEFT_KERNEL Pack<lanes> velocities(Index first, int count) const {
    const Pack<lanes> points = particles.pack<lanes>(0, first, count);
    Pack<lanes> velocity = particles.pack<lanes>(1, first, count);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      const auto here = grid(points, a);
      WEFT_LANES
      for (int lane = 0; lane < lanes; ++lane)
        velocity.along[a][lane] += elapsed * here.change[lane];
    }
    return velocity;
  }
};

/// Kinetic energy, plus potential energy relative to the origin.
template <int lanes>
struct Energy {
  ParticleVelocity<lanes> current;
  Vec3 gravity;

  WEFT_KERNEL double operator()(Index first, int count) const {
    const Pack<lanes> velocity = current.velocities(first, count);
    double energy = 0;
    for (int lane = 0; lane < count; ++lane) {
      energy += dot(velocity[lane], velocity[lane]) / 2 -
                dot(gravity, current.particles.position(first + lane));
    }
    return energy;
  }
};

/// The volume inside the surface, in cells.
struct EnclosedVolume {
  Lattice lattice;
  LevelSet level_set;
  const Solid* solids;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    return clamped(0.5F - level_set.phi(i), 0, 1) * solids[i].free_fraction();
  }
};

/// The volume of liquid that a cell holds beyond its own volume.
struct ExcessDensity {
  Lattice lattice;
  const float* density;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    return greater(density[lattice.index(x, line)] - 1, 0.0F);
  }
};

/// The open area between a liquid cell and its neighbours of air.
struct SurfaceArea {
  Geometry geometry;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    if (!geometry.level_set.is_liquid(i)) return 0;
    float area = 0;
    geometry.for_each_side(i, [&](int axis, float /*sign*/, Index face, Index neighbour) {
      area += geometry.level_set.is_liquid(neighbour) ? 0 : geometry.open(axis, face);
    });
    return area;
  }
};

template <int lanes>
struct ExportParticles {
  ParticleVelocity<lanes> current;
  float cell_size;
  Index first_own;
  Particle* to;

  WEFT_KERNEL void operator()(Index first, int count) const {
    const Pack<lanes> velocity = current.velocities(first, count);
    for (int lane = 0; lane < count; ++lane) {
      to[first - first_own + lane] = {current.particles.position(first + lane) * cell_size,
                                      velocity[lane] * cell_size};
    }
  }
};

struct ExportPressure {
  Lattice lattice;
  LevelSet level_set;
  const float *p, *earlier;  // `earlier` is null unless there were two projections.
  float scale, density;
  Index first_plane;
  float* to;

  WEFT_KERNEL void operator()(Index x, Index z, Index y) const {
    const Index i = lattice.index(x, y, z);
    to[((z - first_plane) * lattice.cells[1] + y) * lattice.cells[0] + x] =
        level_set.is_liquid(i) ? scale * (p[i] + (earlier != nullptr ? earlier[i] : 0)) * density
                               : 0;
  }
};

}  // namespace weft::flip::kernels
