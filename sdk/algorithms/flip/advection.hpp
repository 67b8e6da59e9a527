// Grid to particles, and their move through the grid's velocity, in one pass.
//
//   FLIP   v = blend (v + change) + (1 - blend) velocity
//   APIC   v = velocity,  C = its gradient
#pragma once

#include <algorithms/flip/faces.hpp>
#include <algorithms/flip/particles.hpp>
#include <algorithms/flip/solids.hpp>

namespace weft::flip::kernels {

/// In cells along each axis, whatever the pressure has done to the speed. With the widest stencil
/// that stays within a block of planes.
inline constexpr float longest_move = block_planes - 2;

/// A face with no velocity stands for the one that the particle had. So the grid needs no wide band
/// of extrapolated faces: a particle that leaves the known ones flies on.
template <bool affine, bool cubic, int lanes>
struct Advect {
  Sampler<cubic> grid;
  ParticleView particles;
  Room room;
  const Solid* solids;
  float dt, blend;

  WEFT_KERNEL void operator()(Index first, int count) const {
    const Pack<lanes> start = particles.pack<lanes>(0, first, count);
    Pack<lanes> slope = particles.pack<lanes>(1, first, count);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      const auto here = grid(start, a);
      const Corners<lanes> corners(grid.lattice, start, a);
      for (int lane = 0; lane < count; ++lane) {
        const float old = slope.along[a][lane];
        const float rest = (1 - here[lane].known()) * old;
        const float smooth = here[lane].velocity() + rest;
        slope.along[a][lane] = here[lane].transport() + rest;
        particles.channels[3 + a][first + lane] =
            affine ? smooth : blend * (old + here[lane].change()) + (1 - blend) * smooth;
        if constexpr (affine)
          particles.set(2 + a, first + lane, corners.gradient(grid.faces[a], lane, smooth));
      }
    }

    // Ralston's third-order Runge-Kutta.
    Pack<lanes> mean;
    WEFT_LANES
    for (int lane = 0; lane < lanes; ++lane) mean.set(lane, slope[lane] * (2.0F / 9));
    WEFT_ROLLED
    for (int stage = 0; stage < 2; ++stage) {
      const Pack<lanes> points = moved(start, slope, stage == 0 ? dt / 2 : dt * 3 / 4);
      WEFT_UNROLL
      for (int a = 0; a < 3; ++a) {
        const auto there = grid(points, a);
        WEFT_LANES
        for (int lane = 0; lane < lanes; ++lane) {
          slope.along[a][lane] =
              there[lane].transport() + (1 - there[lane].known()) * slope.along[a][lane];
          mean.along[a][lane] += slope.along[a][lane] * (stage == 0 ? 3.0F / 9 : 4.0F / 9);
        }
      }
    }
    const Pack<lanes> end = moved(start, mean, dt);
    for (int lane = 0; lane < count; ++lane) arrive(first + lane, start[lane], end[lane]);
  }

  /// What an obstacle holds back loses its speed towards it, or spray that lay on one would gather
  /// speed for ever.
  WEFT_KERNEL void arrive(Index p, Vec3 start, Vec3 aim) const {
    const Vec3 end = room.obstacles.count > 0 ? past_obstacles(start, aim) : aim;
    particles.set(0, p, end);
    if (dot(end - aim, end - aim) < 1e-6F) return;
    const Vec3 normal = normalised(end - aim, {});
    const Vec3 velocity = particles.velocity(p);
    particles.set(1, p, velocity - normal * lesser(dot(velocity, normal), 0.0F));
  }

  [[nodiscard]] WEFT_KERNEL bool is_sealed(Vec3 point) const {
    return solids[grid.lattice.cell_of(point)].is_sealed;
  }

  /// Near an obstacle it goes in short steps, and so slides along it and never through it.
  [[nodiscard]] WEFT_KERNEL Vec3 past_obstacles(Vec3 start, Vec3 end) const {
    const Vec3 path = end - start;
    const float clear = static_cast<float>(solids[grid.lattice.cell_of(start)].clearance) - 1;
    if (clear > 0 && dot(path, path) < clear * clear) return end;
    const int steps = static_cast<int>(length(path) / 0.4F) + 1;
    Vec3 point = start;
    for (int step = 0; step < steps; ++step) {
      const Vec3 next = room.admit(point + path * (1 / static_cast<float>(steps)), point);
      if (magnitude(next.z - start.z) > longest_move) continue;
      if (!is_sealed(next) || is_sealed(point)) point = next;
    }
    return point;
  }

  [[nodiscard]] WEFT_KERNEL Pack<lanes> moved(const Pack<lanes>& start, const Pack<lanes>& velocity,
                                              float time) const {
    Pack<lanes> end;
    WEFT_LANES
    for (int lane = 0; lane < lanes; ++lane) {
      end.set(lane, room.within_walls(start[lane] + clamped(velocity[lane] * time,
                                                            Vec3::all(-longest_move),
                                                            Vec3::all(longest_move))));
    }
    return end;
  }
};

}  // namespace weft::flip::kernels
