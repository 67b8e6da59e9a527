// The staggered grid's velocities, and their values between the faces.
#pragma once

#include <algorithms/flip/lattice.hpp>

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

/// A CPU works on a pack of particles at once. Their weights then fill a vector, and their long
/// chains of loads overlap. On a GPU a pack is one particle.
template <int lanes>
struct Pack {
  std::array<std::array<float, lanes>, 3> along;

  [[nodiscard]] WEFT_KERNEL Vec3 operator[](int lane) const {
    return {along[0][lane], along[1][lane], along[2][lane]};
  }
  WEFT_KERNEL void set(int lane, Vec3 value) {
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) along[a][lane] = value[a];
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
      for (int c = 0; c < 8; ++c)
        weights[c][lane] = tent(c, 0, t) * (tent(c, 1, t) * tent(c, 2, t));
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

  [[nodiscard]] WEFT_KERNEL Face value(const Face* faces, int lane) const {
    const Face* corner = faces + first[lane];
    const auto pair = [&](int c) {
      return corner[step(c)] * weights[c][lane] + corner[step(c + 1)] * weights[c + 1][lane];
    };
    return (pair(0) + pair(2)) + (pair(4) + pair(6));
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
  std::array<std::array<float, lanes>, 8> weights;
};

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
  [[nodiscard]] WEFT_KERNEL std::array<Face, lanes> operator()(const Pack<lanes>& points,
                                                               int axis) const {
    const Corners<lanes> corners(lattice, points, axis);
    std::array<Face, lanes> values;
    WEFT_ROLLED
    for (int lane = 0; lane < lanes; ++lane) {
      values[lane] = cubic ? tricubic(lattice, faces[axis], points[lane], axis)
                           : corners.value(faces[axis], lane);
    }
    return values;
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
