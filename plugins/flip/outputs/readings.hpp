// What is read from the particles and the grid, for the user and for choosing a sub-step.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/liquid.hpp>
#include <flip/particles/particles.hpp>
#include <flip/surface/surface.hpp>

namespace weft::flip::kernels {

struct SquaredSpeed {
  ParticleView particles;

  WEFT_KERNEL double operator()(Index first, int count) const {
    float most = 0;
    for (Index p = first; p < first + count; ++p) {
      const float square = dot(particles.velocity(p), particles.velocity(p));
      most = is_nan(square) ? HUGE_VALF : greater(most, square);
    }
    return most;
  }
};

/// Particles have their velocities from half a sub-step ago, and this brings them up to now.
template <int lanes>
struct Present {
  Sampler<false> grid;
  ParticleView particles;
  float behind;  // The share of the grid's change that lies before now.

  [[nodiscard]] WEFT_KERNEL Pack<lanes> velocities(Index first, int count) const {
    const Pack<lanes> points = particles.pack<lanes>(0, first, count);
    Pack<lanes> velocity = particles.pack<lanes>(1, first, count);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      const auto here = grid(points, a);
      WEFT_LANES
      for (int lane = 0; lane < lanes; ++lane)
        velocity.along[a][lane] += behind * here.change[lane];
    }
    return velocity;
  }
};

/// Kinetic, and potential from the origin.
template <int lanes>
struct Energy {
  Present<lanes> present;
  Vec3 gravity;

  WEFT_KERNEL double operator()(Index first, int count) const {
    const Pack<lanes> velocity = present.velocities(first, count);
    double energy = 0;
    for (int lane = 0; lane < count; ++lane) {
      energy += dot(velocity[lane], velocity[lane]) / 2 -
                dot(gravity, present.particles.position(first + lane));
    }
    return energy;
  }
};

template <int lanes>
struct EmitParticles {
  Present<lanes> present;
  float cell_size;
  Index first_own;
  Particle* to;

  WEFT_KERNEL void operator()(Index first, int count) const {
    const Pack<lanes> velocity = present.velocities(first, count);
    for (int lane = 0; lane < count; ++lane) {
      to[first - first_own + lane] = {present.particles.position(first + lane) * cell_size,
                                      velocity[lane] * cell_size};
    }
  }
};

struct EmitPressure {
  Lattice lattice;
  LevelSet level_set;
  const float *p, *earlier;  // The second is null unless there were two solves.
  float scale;
  Index first_plane;
  float* to;

  WEFT_KERNEL void operator()(Index x, Index z, Index y) const {
    const Index i = lattice.index(x, y, z);
    to[((z - first_plane) * lattice.cells[1] + y) * lattice.cells[0] + x] =
        level_set.is_liquid(i) ? scale * (p[i] + (earlier != nullptr ? earlier[i] : 0)) : 0;
  }
};

}  // namespace weft::flip::kernels
