// Spray, foam and bubbles, after Ihmsen and others (2012), with the potentials taken from the grid.
// The liquid carries them, and does not feel them. In a second, a cell at the surface makes
//
//   rate energy (trapped air + crest)        where each of the three runs from 0 to 1
#pragma once

#include <flip/grid/surroundings.hpp>
#include <flip/outputs/readings.hpp>
#include <flip/particles/share.hpp>
#include <flip/pressure/projection.hpp>

namespace weft::flip {
namespace kernels {

WEFT_KERNEL inline float ramp(float value, float from, float to) {
  return clamped((value - from) / (to - from), 0, 1);
}

WEFT_KERNEL inline float kind_at(float phi) {
  return static_cast<float>(phi > 0.6F    ? Diffuse::spray
                            : phi < -0.6F ? Diffuse::bubble
                                          : Diffuse::foam);
}

struct Births {
  Geometry geometry;
  Faces faces;
  float most;  // From a cell in this sub-step.
  float full_speed;
  std::uint64_t seed;

  [[nodiscard]] WEFT_KERNEL Vec3 velocity(Index i) const {
    const auto mean = [&](int a) {
      return (faces[a][i].velocity() + faces[a][i + geometry.lattice.stride(a)].velocity()) / 2;
    };
    return {mean(0), mean(1), mean(2)};
  }

  /// Where neighbours run into each other, or slide past.
  [[nodiscard]] WEFT_KERNEL float trapped_air(Index i, Vec3 own) const {
    float sum = 0;
    WEFT_ROLLED
    for (int side = 0; side < 6; ++side) {
      const Index step = (side % 2 == 0 ? 1 : -1) * geometry.lattice.stride(side / 2);
      if (!geometry.level_set.is_liquid(i + step)) continue;
      const Vec3 approach = own - velocity(i + step);
      sum += length(approach) + (step > 0 ? 1.0F : -1) * approach[side / 2];
    }
    return ramp(sum / full_speed, 0.4F, 2);
  }

  /// Where the surface bulges, and moves outwards. Round a cell under a flat one, 9 are air.
  [[nodiscard]] WEFT_KERNEL float potential(Index i) const {
    const Vec3 own = velocity(i);
    const float energy = ramp(dot(own, own) / (full_speed * full_speed), 1.0F / 16, 1);
    if (energy == 0) return 0;
    int air = 0;
    Vec3 outwards;
    WEFT_ROLLED
    for (int near = 0; near < 27; ++near) {
      const Index j = geometry.lattice.neighbour(i, near);
      if (geometry.level_set.is_liquid(j) || geometry.solids[j].free == 0) continue;
      const int y = near / 3 % 3;
      const int z = near / 9;
      outwards = outwards + Vec3{static_cast<float>(near % 3 - 1), static_cast<float>(y - 1),
                                 static_cast<float>(z - 1)};
      ++air;
    }
    if (air == 0 || air == 27) return 0;
    const auto bulge = static_cast<float>(geometry.level_set.is_liquid(i) ? air : air - 9);
    const bool leads = dot(own, outwards) > 0.6F * length(own) * length(outwards);
    return energy * (trapped_air(i, own) + (leads ? ramp(bulge, 11, 17) : 0));
  }

  [[nodiscard]] WEFT_KERNEL std::uint64_t seed_of(Index x, Index line) const {
    return random_bits(seed, line * geometry.lattice.cells[0] + x);
  }

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    const Solid solid = geometry.solids[i];
    // Only a cell with some liquid in it has a velocity, and only one that is clear has room.
    if (geometry.level_set.phi(i) >= 1 || solid.clearance == 0 || solid.is_swept) return 0;
    return std::floor(most * potential(i) + random_unit(seed_of(x, line), 0));
  }
};

/// Births are numbered through the whole grid, and an even spread of them is kept.
struct Quota {
  Index wanted, kept;

  [[nodiscard]] WEFT_KERNEL Index kept_before(Index birth) const {
    return birth >= wanted
               ? kept
               : static_cast<Index>(static_cast<double>(birth) *
                                    (static_cast<double>(kept) / static_cast<double>(wanted)));
  }
};

/// For a line: notes the cell of each birth that is kept, and which of the cell's it is.
struct ListBirths {
  static constexpr bool vectorises_itself = true;

  Births births;
  const Interval* spans;
  Index first_line;
  const Index* firsts;  // The number of each line's first birth, from that line on.
  Quota quota;
  std::array<int, 3>* list;  // x, line, and which.

  WEFT_KERNEL void operator()(Index /*x*/, Index line, Index /*plane*/) const {
    Index birth = firsts[line - first_line];
    WEFT_ROLLED
    for (Index x = spans[line].begin; birth < firsts[line - first_line + 1]; ++x) {
      const Index first = quota.kept_before(birth);
      birth += static_cast<Index>(births(x, line, 0));
      WEFT_ROLLED
      for (Index kept = first; kept < quota.kept_before(birth); ++kept) {
        list[kept - quota.kept_before(firsts[0])] = {static_cast<int>(x), static_cast<int>(line),
                                                     static_cast<int>(kept - first)};
      }
    }
  }
};

/// Anywhere in its cell, with the cell's velocity and a little more.
struct Bear {
  Births births;
  const std::array<int, 3>* list;
  ParticleView newborn;
  float lifetime;

  WEFT_KERNEL void operator()(Index p) const {
    const Lattice& lattice = births.geometry.lattice;
    const int x = list[p][0];
    const int line = list[p][1];
    const std::uint64_t seed = random_bits(births.seed_of(x, line), 1 + list[p][2]);
    const auto draw = [&](int first) {
      return Vec3{random_unit(seed, first), random_unit(seed, first + 1),
                  random_unit(seed, first + 2)} -
             Vec3::all(0.5F);
    };
    const Vec3 velocity = births.velocity(lattice.index(x, line));
    newborn.set(0, p,
                within_walls(lattice.size()).nearest(lattice.centre(x, line) + draw(0) * 0.99F));
    newborn.set(1, p, velocity + draw(3) * (0.3F * length(velocity)));
    newborn.channels[life_channel][p] = lifetime * (0.5F + random_unit(seed, 6));
    newborn.channels[kind_channel][p] =
        kind_at(births.geometry.level_set.phi(lattice.index(x, line)));
  }
};

/// Spray falls, foam rides the surface, and bubbles rise against a drag.
struct Drift {
  Sampler<false> grid;
  LevelSet level_set;
  ParticleView particles;
  Vec3 fall;  // g dt
  float lag;  // The share of a bubble's own velocity that the drag leaves it.
  float dt;

  WEFT_KERNEL void operator()(Index p) const {
    const Pack<1> start = particles.pack<1>(0, p, 1);
    const Corners<1> centres(grid.lattice, start, at_centres);
    float phi = 0;
    Vec3 slope;
    WEFT_UNROLL
    for (int c = 0; c < 8; ++c) {
      const float value = level_set.phi(centres.first[0] + centres.step(c));
      phi += centres.weights[c][0] * value;
      slope = slope + Corners<1>::slope(c, centres.offsets[0]) * value;
    }
    const float kind = kind_at(phi);
    Vec3 velocity = particles.velocity(p);
    Vec3 nudge;
    if (kind == static_cast<float>(Diffuse::spray)) {
      velocity = velocity + fall;
    } else if (kind == static_cast<float>(Diffuse::bubble)) {
      const Vec3 liquid = liquid_velocity(start, velocity);
      velocity = liquid + (velocity - liquid - fall) * lag;
    } else {
      velocity = liquid_velocity(start, velocity);
      nudge = normalised(slope, {}) * ((0.1F - phi) / 2);  // To where the mesh lies.
    }
    const Vec3 aim = start[0] + clamped(velocity * dt + nudge, Vec3::all(-longest_move),
                                        Vec3::all(longest_move));
    const Vec3 end = within_walls(grid.lattice.size()).nearest(aim);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) particles.channels[3 + a][p] = end[a] == aim[a] ? velocity[a] : 0;
    particles.set(0, p, end);
    particles.channels[kind_channel][p] = kind;
  }

  [[nodiscard]] WEFT_KERNEL Vec3 liquid_velocity(const Pack<1>& point, Vec3 unknown) const {
    WEFT_ROLLED
    for (int a = 0; a < 3; ++a) {
      const Face face = grid(point, a)[0];
      unknown[a] = face.transport() + (1 - face.known()) * unknown[a];
    }
    return unknown;
  }
};

struct Age {
  ParticleView particles;
  float dt;

  WEFT_KERNEL bool operator()(Index p) const {
    particles.channels[life_channel][p] -= dt;
    if (particles.channels[life_channel][p] > 0 || particles.is_gone(p)) return false;
    particles.remove(p);
    return true;
  }
};

}  // namespace kernels

template <Executor Ex>
class Whitewater {
 public:
  Whitewater(const Volume<Ex>& volume, const Scene& scene, const WhitewaterOptions& options,
             const ChannelViews& start)
      : volume_(volume), scene_(scene), options_(options), particles_(volume, start) {}

  [[nodiscard]] const Particles<Ex>& particles() const { return particles_; }

  /// Through a sub-step whose grid is ready. All cells with liquid in them lie in `near`.
  void advance(const Geometry& geometry, Faces faces, const Region& near,
               const Surroundings<Ex>& surroundings, const Times& times) {
    const auto dt = static_cast<float>(times.after);
    const float speed = scene_.whitewater_speed();
    const int moves = count_moves(dt);
    const float part = dt / static_cast<float>(moves);
    // A bubble ends up rising at a fifth of that speed.
    const float lag = 1 / (1 + part * length(scene_.gravity) / (speed / 5));
    for (int move = 0; move < moves; ++move) {
      if (move > 0) particles_.regroup({});
      surroundings.let_move(particles_, false, [&] {
        particles_.for_each_particle(kernels::Drift{{geometry.lattice, faces},
                                                    geometry.level_set,
                                                    particles_.view(),
                                                    scene_.gravity * part,
                                                    lag,
                                                    part});
      });
    }
    particles_.remove_by(kernels::Age{particles_.view(), dt});
    const kernels::Births births{geometry, faces, static_cast<float>(options_.rate) * dt, speed,
                                 times.seed(scene_.options.seed)};
    particles_.regroup(bear(births, near));
  }

 private:
  /// The liquid sets the sub-step, and spray may be faster. It then takes several moves, so that
  /// none is cut short at `longest_move`.
  [[nodiscard]] int count_moves(float dt) const {
    const double speed =
        std::sqrt(particles_.reduce_packs(Max{}, kernels::SquaredSpeed{particles_.view()}));
    const double moves = (speed + length(scene_.gravity) * dt) * dt / longest_move;
    if (moves > most_substeps) throw linear::Breakdown("the whitewater is too fast to follow");
    return greater(static_cast<int>(std::ceil(moves)), 1);
  }

  [[nodiscard]] Channels bear(const kernels::Births& births, const Region& near) const {
    Ex& ex = volume_.executor();
    Range cells = volume_.range(near, volume_.planes());
    cells.cost = 8;
    std::vector<Index> firsts{0};
    for (const double count : reduce_rows(ex, cells, Sum{}, births))
      firsts.push_back(firsts.back() + static_cast<Index>(count));
    const Share wanted(particles_.ranks(), firsts.back());
    const Index room = options_.max_particles - sum_over(particles_.ranks(), particles_.living());
    const kernels::Quota quota{wanted.total, lesser(wanted.total, greater<Index>(room, 0))};
    const Index count = quota.kept_before(wanted.own.end) - quota.kept_before(wanted.own.begin);
    if (count == 0) return {};

    for (Index& first : firsts) first += wanted.own.begin;
    const Buffer<Index> line_firsts = upload(ex, firsts);
    const Buffer<std::array<int, 3>> list(ex.arena(), count);
    ex.for_each(Range{.x = {0, 1}, .y = cells.y, .cost = 256},
                kernels::ListBirths{births, cells.spans, cells.y.begin, line_firsts.data(), quota,
                                    list.data()});
    const Particles<Ex> newborn(volume_, diffuse_channels, count);
    newborn.for_each_particle(
        kernels::Bear{births, list.data(), newborn.view(), static_cast<float>(options_.lifetime)});
    return newborn.download(newborn.own());
  }

  const Volume<Ex>& volume_;
  const Scene& scene_;
  WhitewaterOptions options_;
  Particles<Ex> particles_;
};

}  // namespace weft::flip
