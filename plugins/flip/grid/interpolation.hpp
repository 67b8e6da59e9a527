// Trilinear and tricubic interpolation of the grid's velocity.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/grid/lattice.hpp>
#include <flip/particles/packs.hpp>

namespace weft::flip {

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

/// A value of `axis` that selects the cell centres instead of a component's faces.
inline constexpr int at_centres = 3;

/// Converts a point within the walls to the index space of one component's faces.
WEFT_KERNEL inline Vec3 face_coordinates(const Lattice& lattice, Vec3 point, int axis) {
  const Vec3 centred = lattice.mirrored(point) - Vec3::all(0.5F);
  return {axis == 0 ? point.x : centred.x, axis == 1 ? point.y : centred.y,
          axis == 2 ? point.z : centred.z};
}

/// The trilinear stencils of a pack of points: eight faces round each point, and their weights.
/// Corner c lies at (c & 1, c >> 1 & 1, c >> 2).
template <int lanes>
struct Corners {
  WEFT_KERNEL Corners(const Lattice& lattice, const Pack<lanes>& points, int axis)
      : up(static_cast<int>(lattice.stride(1))), back(static_cast<int>(lattice.stride(2))) {
    WEFT_LANES
    for (int lane = 0; lane < lanes; ++lane) {
      const Vec3 place = face_coordinates(lattice, points[lane], axis);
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

  /// Interpolates in y and z on both sides, and then along x.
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

  /// The gradient of the velocity component. Faces that have no velocity take `unknown`.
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
  Pack<lanes> offsets;  ///< Each point's offset from its first corner.
  std::array<Lanes<lanes>, 8> weights;
  std::array<Lanes<lanes>, 4> edge_weights;  ///< For the four edges along x.
};

#if !defined(__CUDACC__) && !defined(__HIPCC__)
/// Corners::values() for a CPU's pack. The two sides are neighbours in memory, so one vector holds
/// both.
inline FacePack<8> values_in_registers(const Corners<8>& corners, const Face* faces) {
  Float8 sides[8];  // NOLINT(*-c-arrays): a template's argument would lose the attributes.
  WEFT_UNROLL
  for (int lane = 0; lane < 8; ++lane) {
    const auto edge = [&](int e) -> const Float8& {
      return float8_at(faces + corners.first[lane] + corners.step(2 * e));
    };
    const auto weight = [&](int e) { return corners.edge_weights[e][lane]; };
    sides[lane] =
        (edge(0) * weight(0) + edge(1) * weight(1)) + (edge(2) * weight(2) + edge(3) * weight(3));
  }
  // Now sides[part] and sides[4 + part] each hold that part of four lanes: their left sides, and
  // then their right sides.
  transpose_halves(sides[0], sides[1], sides[2], sides[3]);
  transpose_halves(sides[4], sides[5], sides[6], sides[7]);
  const Float8 t = float8_at(&corners.offsets.along[0]);
  const auto along_x = [&](const Float8& first, const Float8& last, Lanes<8>& to) {
    const Float8 left = __builtin_shufflevector(first, last, 0, 1, 2, 3, 8, 9, 10, 11);
    const Float8 right = __builtin_shufflevector(first, last, 4, 5, 6, 7, 12, 13, 14, 15);
    float8_at(&to) = left * (1 - t) + right * t;
  };
  FacePack<8> values;
  along_x(sides[0], sides[4], values.velocity);
  along_x(sides[1], sides[5], values.change);
  along_x(sides[2], sides[6], values.transport);
  along_x(sides[3], sides[7], values.known);
  return values;
}
#endif

/// The Catmull-Rom weight of node `tap` out of four, at t between the middle two.
WEFT_KERNEL inline float cubic_weight(int tap, float t) {
  const float s = tap < 2 ? t : 1 - t;
  return tap == 0 || tap == 3 ? -0.5F * s * (1 - s) * (1 - s) : 1 + s * s * (1.5F * s - 2.5F);
}

WEFT_KERNEL inline Face tricubic(const Lattice& lattice, const Face* faces, Vec3 point, int axis) {
  const Vec3 place = face_coordinates(lattice, point, axis);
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
  // The outer faces of the stencil may have no velocity, so the weights of the others are
  // renormalised.
  return sum.known() > 0.5F ? sum * (1 / sum.known()) : sum;
}

template <bool cubic>
struct Sampler {
  Lattice lattice;
  Faces faces;

  /// Faces with no velocity count as zero. The result's `known` is the weight of the other faces.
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

/// Samples the grid's velocity at the present time. It is zero where no nearby face has one.
struct GridVelocity {
  Sampler<false> grid;
  float remaining;  ///< The fraction of this sub-step's change that lies after the present time.

  [[nodiscard]] WEFT_KERNEL Vec3 operator()(Vec3 point) const {
    Pack<1> inside;
    inside.set(0, clamped(point, Vec3::all(1), grid.lattice.size() - Vec3::all(1.01F)));
    const auto component = [&](int a) {
      const Face face = grid(inside, a)[0];
      return face.known() > 0 ? (face.velocity() - remaining * face.change()) / face.known() : 0;
    };
    return {component(0), component(1), component(2)};
  }
};

}  // namespace weft::flip
