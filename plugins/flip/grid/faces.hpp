// The staggered grid's velocities, and their values between the faces.
#pragma once

#include <flip/grid/lattice.hpp>
#include <flip/particles/packs.hpp>

namespace weft::flip {

/// One component at one face. It fills a vector register, so one interpolation gives all four.
class alignas(16) Face {
 public:
  Face() = default;
  WEFT_KERNEL Face(float velocity, float change, float transport, float known)
      : parts_{velocity, change, transport, known} {}

  [[nodiscard]] WEFT_KERNEL float velocity() const { return parts_[0]; }

  /// That this sub-step has made to the velocity.
  [[nodiscard]] WEFT_KERNEL float change() const { return parts_[1]; }

  /// What particles move with: the velocity, and the volume correction.
  [[nodiscard]] WEFT_KERNEL float transport() const { return parts_[2]; }

  /// 1, or else all four are 0.
  [[nodiscard]] WEFT_KERNEL float known() const { return parts_[3]; }

#if defined(__CUDACC__) || defined(__HIPCC__)
  WEFT_KERNEL Face operator+(const Face& b) const {
    return {velocity() + b.velocity(), change() + b.change(), transport() + b.transport(),
            known() + b.known()};
  }
  WEFT_KERNEL Face operator*(float weight) const {
    return {velocity() * weight, change() * weight, transport() * weight, known() * weight};
  }

 private:
  std::array<float, 4> parts_;
#else  // Left to itself, GCC would work on one number at a time.
  Face operator+(const Face& b) const { return Face(parts_ + b.parts_); }
  Face operator*(float weight) const { return Face(parts_ * weight); }

 private:
  using Four = float __attribute__((vector_size(16)));

  explicit Face(Four parts) : parts_(parts) {}

  Four parts_;
#endif
};

/// The lower faces of each cell, by axis.
using Faces = std::array<Face*, 3>;

/// A Face for each lane of a pack.
template <int lanes>
struct FacePack {
  Lanes<lanes> velocity, change, transport, known;

  [[nodiscard]] WEFT_KERNEL Face operator[](int lane) const {
    return {velocity[lane], change[lane], transport[lane], known[lane]};
  }
  WEFT_KERNEL void set(int lane, const Face& face) {
    velocity[lane] = face.velocity();
    change[lane] = face.change();
    transport[lane] = face.transport();
    known[lane] = face.known();
  }
};

/// For `axis`: the cells' centres.
inline constexpr int at_centres = 3;

/// A point within the walls, in the coordinates of a component's faces.
WEFT_KERNEL inline Vec3 among_faces(const Lattice& lattice, Vec3 point, int axis) {
  const Vec3 centred = lattice.mirrored(point) - Vec3::all(0.5F);
  return {axis == 0 ? point.x : centred.x, axis == 1 ? point.y : centred.y,
          axis == 2 ? point.z : centred.z};
}

/// The eight faces round each of some points. Corner c lies at (c & 1, c >> 1 & 1, c >> 2).
template <int lanes>
struct Corners {
  WEFT_KERNEL Corners(const Lattice& lattice, const Pack<lanes>& points, int axis)
      : up(static_cast<int>(lattice.stride(1))), back(static_cast<int>(lattice.stride(2))) {
    WEFT_LANES
    for (int lane = 0; lane < lanes; ++lane) {
      const Vec3 place = among_faces(lattice, points[lane], axis);
      const int x = static_cast<int>(place.x);
      const int y = static_cast<int>(place.y);
      const int z = static_cast<int>(place.z);
      const Vec3 t =
          place - Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
      first[lane] = x + y * up + (z - static_cast<int>(lattice.first_plane)) * back;
      offsets.set(lane, t);
      WEFT_UNROLL
      for (int c = 0; c < 8; ++c) {
        edge_weights[c / 2][lane] = tent(c, 1, t) * tent(c, 2, t);
        weights[c][lane] = tent(c, 0, t) * edge_weights[c / 2][lane];
      }
    }
  }

  WEFT_KERNEL static float tent(int c, int axis, Vec3 t) {
    return (c >> axis & 1) != 0 ? t[axis] : 1 - t[axis];
  }
  /// The gradient of a corner's weight.
  WEFT_KERNEL static Vec3 slope(int c, Vec3 t) {
    const auto along = [&](int a) {
      return ((c >> a & 1) != 0 ? 1.0F : -1) * tent(c, (a + 1) % 3, t) * tent(c, (a + 2) % 3, t);
    };
    return {along(0), along(1), along(2)};
  }
  [[nodiscard]] WEFT_KERNEL Index step(int c) const {
    return (c & 1) + (c >> 1 & 1) * Index{up} + (c >> 2) * Index{back};
  }

  /// Across y and z on both sides, and then along x.
  [[nodiscard]] WEFT_KERNEL FacePack<lanes> values(const Face* faces) const {
    if constexpr (lanes == 1) {
      const auto side = [&](int x) {
        const auto edge = [&](int e) {
          return faces[first[0] + step(2 * e + x)] * edge_weights[e][0];
        };
        return (edge(0) + edge(1)) + (edge(2) + edge(3));
      };
      const float t = offsets.along[0][0];
      FacePack<1> one;
      one.set(0, side(0) * (1 - t) + side(1) * t);
      return one;
    } else {
      return values_in_registers(*this, faces);
    }
  }

  /// Of the velocity, with `unknown` at the faces that have none.
  [[nodiscard]] WEFT_KERNEL Vec3 gradient(const Face* faces, int lane, float unknown) const {
    const Vec3 t = offsets[lane];
    Vec3 sum;
    WEFT_UNROLL
    for (int c = 0; c < 8; ++c) {
      const Face& face = faces[first[lane] + step(c)];
      sum = sum + slope(c, t) * (face.velocity() + (1 - face.known()) * unknown);
    }
    return sum;
  }

  int up, back;
  std::array<int, lanes> first;
  Pack<lanes> offsets;  ///< From the first corner.
  std::array<Lanes<lanes>, 8> weights;
  std::array<Lanes<lanes>, 4> edge_weights;  ///< Of the four edges along x.
};

#if !defined(__CUDACC__) && !defined(__HIPCC__)
/// The same sums for a CPU's pack. The two sides are neighbours in memory, so one vector holds
/// both.
inline FacePack<8> values_in_registers(const Corners<8>& corners, const Face* faces) {
  Eight sides[8];  // NOLINT(*-c-arrays): a template's argument would lose the attributes.
  WEFT_UNROLL
  for (int lane = 0; lane < 8; ++lane) {
    const auto edge = [&](int e) -> const Eight& {
      return eight_at(faces + corners.first[lane] + corners.step(2 * e));
    };
    const auto weight = [&](int e) { return corners.edge_weights[e][lane]; };
    sides[lane] =
        (edge(0) * weight(0) + edge(1) * weight(1)) + (edge(2) * weight(2) + edge(3) * weight(3));
  }
  // Now sides[part] and sides[4 + part] each have that part for four lanes, left and then right.
  transpose_halves(sides[0], sides[1], sides[2], sides[3]);
  transpose_halves(sides[4], sides[5], sides[6], sides[7]);
  const Eight t = eight_at(&corners.offsets.along[0]);
  const auto along_x = [&](const Eight& first, const Eight& last, Lanes<8>& to) {
    const Eight left = __builtin_shufflevector(first, last, 0, 1, 2, 3, 8, 9, 10, 11);
    const Eight right = __builtin_shufflevector(first, last, 4, 5, 6, 7, 12, 13, 14, 15);
    eight_at(&to) = left * (1 - t) + right * t;
  };
  FacePack<8> values;
  along_x(sides[0], sides[4], values.velocity);
  along_x(sides[1], sides[5], values.change);
  along_x(sides[2], sides[6], values.transport);
  along_x(sides[3], sides[7], values.known);
  return values;
}
#endif

/// Catmull and Rom's weight for node `tap` of four, at t between the middle two.
WEFT_KERNEL inline float cubic_weight(int tap, float t) {
  const float s = tap < 2 ? t : 1 - t;
  return tap == 0 || tap == 3 ? -0.5F * s * (1 - s) * (1 - s) : 1 + s * s * (1.5F * s - 2.5F);
}

WEFT_KERNEL inline Face tricubic(const Lattice& lattice, const Face* faces, Vec3 point, int axis) {
  const Vec3 place = among_faces(lattice, point, axis);
  const auto node = [&](int a, int tap) {
    return lesser(greater(static_cast<int>(place[a]) + tap - 1, 1),
                  lattice.cells[a] - (a == axis ? 1 : 2));
  };
  const auto weight = [&](int a, int tap) {
    return cubic_weight(tap, place[a] - static_cast<float>(static_cast<int>(place[a])));
  };
  Face sum{};
  WEFT_ROLLED
  for (int i = 0; i < 16; ++i) {
    const Face* line = faces + lattice.index(0, node(1, i % 4), node(2, i / 4));
    Face along{};
    WEFT_UNROLL
    for (int tap = 0; tap < 4; ++tap) along = along + line[node(0, tap)] * weight(0, tap);
    sum = sum + along * (weight(1, i % 4) * weight(2, i / 4));
  }
  // Its outer faces lie beyond the particles, and the rest must make up for those.
  return sum.known() > 0.5F ? sum * (1 / sum.known()) : sum;
}

template <bool cubic>
struct Sampler {
  Lattice lattice;
  Faces faces;

  /// Faces that are not known count as zero, and the result's `known` says how much that leaves.
  template <int lanes>
  [[nodiscard]] WEFT_KERNEL FacePack<lanes> operator()(const Pack<lanes>& points, int axis) const {
    if constexpr (cubic) {
      FacePack<lanes> values;
      WEFT_ROLLED
      for (int lane = 0; lane < lanes; ++lane)
        values.set(lane, tricubic(lattice, faces[axis], points[lane], axis));
      return values;
    } else {
      return Corners<lanes>(lattice, points, axis).values(faces[axis]);
    }
  }
};

/// The grid's velocity at this moment, anywhere that it is known at all.
struct VelocityNow {
  Sampler<false> grid;
  float ahead;  ///< The share of the change that lies after this moment.

  [[nodiscard]] WEFT_KERNEL Vec3 operator()(Vec3 point) const {
    Pack<1> inside;
    inside.set(0, clamped(point, Vec3::all(1), grid.lattice.size() - Vec3::all(1.01F)));
    const auto component = [&](int a) {
      const Face face = grid(inside, a)[0];
      return face.known() > 0 ? (face.velocity() - ahead * face.change()) / face.known() : 0;
    };
    return {component(0), component(1), component(2)};
  }
};

}  // namespace weft::flip
