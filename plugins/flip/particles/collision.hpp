// After particles have moved freely: what the obstacles and the drains make of their paths.
#pragma once

#include <weft/sdk/random.hpp>

#include <flip/grid/solids.hpp>
#include <flip/particles/particles.hpp>
#include <flip/particles/room.hpp>

namespace weft::flip {

/// A rank's own particles, and where they were at the start of the sub-step.
struct Paths {
  ParticleView particles;
  const float* starts;  ///< From Particles::copy_positions().
  Interval own;

  [[nodiscard]] WEFT_KERNEL Vec3 start(Index p) const {
    const float* x = starts + (p - own.begin);
    return {x[0], x[own.size()], x[2 * own.size()]};
  }
  [[nodiscard]] WEFT_KERNEL Vec3 end(Index p) const { return particles.position(p); }

  /// No farther than a rank can follow it.
  [[nodiscard]] WEFT_KERNEL bool can_reach(Index p, Vec3 point) const {
    return magnitude(point.z - start(p).z) <= longest_move;
  }

  /// What a solid holds back loses its speed towards it, or spray that lay on one would gather
  /// speed for ever.
  WEFT_KERNEL void deflect(Index p, Vec3 to, Vec3 solid_velocity) const {
    const Vec3 push = to - end(p);
    particles.set(0, p, to);
    if (dot(push, push) < 1e-6F) return;
    const Vec3 normal = normalised(push, {});
    const Vec3 velocity = particles.velocity(p);
    particles.set(1, p, velocity - normal * lesser(dot(velocity - solid_velocity, normal), 0.0F));
  }
};

namespace kernels {

/// Seen from the obstacle, only the particle moves. So not even a fast, thin one passes through it.
struct MeetMover {
  Paths paths;
  const Mover* which;
  Box tank;

  WEFT_KERNEL void operator()(Index p) const {
    const Mover& mover = *which;
    const Vec3 from = mover.now.to_local(paths.start(p));
    const Vec3 path = mover.next.to_local(paths.end(p)) - from;
    if (mover.shape.distance(from) > length(path) + margin) return;
    const Room<Shape> room{{Vec3::all(-HUGE_VALF), Vec3::all(HUGE_VALF)}, mover.shape};
    const Vec3 end = tank.nearest(mover.next.to_world(room.slide(from, path)));
    if (paths.can_reach(p, end)) paths.deflect(p, end, mover.velocity(end));
  }
};

struct MeetFixed {
  Paths paths;
  Room<Union<Shape>> room;
  Lattice lattice;
  const Solid* solids;

  WEFT_KERNEL void operator()(Index p) const {
    const Vec3 start = paths.start(p);
    const Vec3 path = paths.end(p) - start;
    const float clear = static_cast<float>(solids[lattice.cell_of(start)].clearance) - 1;
    if (clear > 0 && dot(path, path) < clear * clear) return;
    const auto may_go = [&](Vec3 from, Vec3 to) {
      return magnitude(to.z - start.z) <= longest_move && (!is_sealed(to) || is_sealed(from));
    };
    paths.deflect(p, room.slide(start, path, may_go), {});
  }

  /// For good. What a mover seals may be open by the end of the sub-step.
  [[nodiscard]] WEFT_KERNEL bool is_sealed(Vec3 point) const {
    const Solid solid = solids[lattice.cell_of(point)];
    return solid.is_sealed && !solid.is_swept;
  }
};

/// A particle that is squeezed between a mover and another solid takes the nearest way out that it
/// can see. With none, it stays, and tries again after the next sub-step.
struct Escape {
  Paths paths;
  Box tank;
  Obstacles obstacles;

  WEFT_KERNEL void operator()(Index p) const {
    const std::uint32_t held_by = holders(paths.end(p));
    if (held_by == 0) return;
    WEFT_ROLLED
    for (int attempt = 0; attempt < 27 * 16; ++attempt) {
      const int steps = attempt / 27 + 1;
      const int x = attempt % 3 - 1;
      const int y = attempt / 3 % 3 - 1;
      const int z = attempt / 9 % 3 - 1;
      const Vec3 way =
          normalised({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)}, {}) *
          0.25F;
      const Vec3 end = tank.nearest(paths.end(p) + way * static_cast<float>(steps));
      bool is_open = paths.can_reach(p, end) && holders(end) == 0;
      WEFT_ROLLED
      for (int step = 1; step <= steps && is_open; ++step) {
        const Vec3 point = tank.nearest(paths.end(p) + way * static_cast<float>(step));
        is_open = obstacles.fixed.distance(point) > 0 && (holders(point) & ~held_by) == 0;
      }
      if (!is_open) continue;
      paths.particles.set(0, p, end);
      return;
    }
  }

  /// A bit for each mover that the point will be in.
  [[nodiscard]] WEFT_KERNEL std::uint32_t holders(Vec3 point) const {
    std::uint32_t bits = 0;
    WEFT_ROLLED
    for (int m = 0; m < obstacles.moving.count; ++m) {
      const Mover& mover = obstacles.moving.parts[m];
      if (mover.shape.distance(mover.next.to_local(point)) <= 0) bits |= 1U << m % 32;
    }
    return bits;
  }
};

/// Removes those whose paths touch the shape.
struct Swallow {
  Paths paths;
  Shape shape;

  WEFT_KERNEL bool operator()(Index p) const {
    if (paths.particles.is_gone(p)) return false;
    const Vec3 path = paths.start(p) - paths.end(p);
    const Vec3 gap = paths.end(p) - shape.bounds().nearest(paths.end(p));
    if (dot(gap, gap) > dot(path, path)) return false;
    const Vec3 way = normalised(path, {});
    WEFT_ROLLED
    for (float gone = 0; gone <= length(path);) {
      const float distance = shape.distance(paths.end(p) + way * gone);
      if (distance <= 0) {
        paths.particles.remove(p);
        return true;
      }
      gone += greater(distance, 0.25F);
    }
    return false;
  }
};

/// Removes that share of those in the shape; with a share of 0, it counts them all instead.
struct Sip {
  ParticleView particles;
  Shape shape;
  float share;
  std::uint64_t seed;

  WEFT_KERNEL bool operator()(Index p) const {
    const Vec3 point = particles.position(p);
    if (particles.is_gone(p) || shape.distance(point) > 0) return false;
    if (share == 0) return true;
    // Its place in the list would depend on the ranks.
    const auto bits = [](float value) { return __builtin_bit_cast(std::uint32_t, value); };
    const std::uint64_t own = random_bits(random_bits(seed, bits(point.x)), bits(point.y));
    if (random_unit(own, bits(point.z)) >= share) return false;
    particles.remove(p);
    return true;
  }
};

}  // namespace kernels
}  // namespace weft::flip
