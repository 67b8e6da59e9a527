// What the grid knows of the walls and the obstacles.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/scene/shape.hpp>

namespace weft::flip {

/// What is nearer than this to a solid is in it.
inline constexpr float skin = 1e-3F;

/// Of a cell, and of its three lower faces. All zeros is solid.
struct Solid {
  static constexpr float whole = 64;

  /// Above 0, the share of the face that is open. Below, the face is closed, and this is minus the
  /// share of its velocity component that runs along the solid.
  std::array<std::int8_t, 3> faces;
  std::uint8_t free;       ///< The share of the cell's density kernel that is not in an obstacle.
  std::uint8_t clearance;  ///< Whole cells from its centre to the nearest fixed obstacle.

  /// With no roomy cell round it. In such a gap the particles could not say where the liquid is,
  /// and air that never fills would drain the tank, so it counts as solid.
  bool is_sealed : 1;
  bool is_swept : 1;     ///< An obstacle that moves is within two cells.
  bool is_overhung : 1;  ///< It lies against a solid that liquid could hang from.

  /// Whether it holds enough particles to tell how full it is.
  [[nodiscard]] WEFT_KERNEL bool is_roomy() const { return room() > 0.55F; }

  [[nodiscard]] WEFT_KERNEL float open(int axis) const {
    return static_cast<float>(greater<int>(faces[axis], 0)) / whole;
  }
  [[nodiscard]] WEFT_KERNEL float slip(int axis) const {
    return static_cast<float>(-faces[axis]) / whole;
  }
  [[nodiscard]] WEFT_KERNEL float room() const { return static_cast<float>(free) / whole; }
};

WEFT_KERNEL inline bool has_open_face(const Lattice& lattice, const Solid* solids, Index i) {
  bool is_open = false;
  WEFT_UNROLL
  for (int a = 0; a < 3; ++a)
    is_open |= solids[i].faces[a] > 0 || solids[i + lattice.stride(a)].faces[a] > 0;
  return is_open;
}

/// The cells' `free` must be known a plane farther.
struct SealGaps {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  Solid* solids;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    bool is_sealed = !solids[i].is_roomy();
    WEFT_ROLLED
    for (int near = 0; near < 27 && is_sealed; ++near)
      is_sealed = !solids[lattice.neighbour(i, near)].is_roomy();
    solids[i].is_sealed = is_sealed;
  }
};

/// The share of a cell's lower face along an axis that is outside the solid. A face that lies on
/// its surface is closed.
template <class Shapes>
WEFT_KERNEL float open_share(const Shapes& solid, Vec3 middle, int axis) {
  const float distance = solid.distance(middle);
  if (magnitude(distance) > 0.75F) return distance > 0 ? 1 : 0;
  int open = 0;
  WEFT_ROLLED
  for (int i = 0; i < 64; ++i) {
    const int across = i / 8;
    const Vec3 point = middle +
                       Vec3::unit((axis + 1) % 3) * ((static_cast<float>(i % 8) - 3.5F) / 8) +
                       Vec3::unit((axis + 2) % 3) * ((static_cast<float>(across) - 3.5F) / 8);
    open += solid.distance(point) > skin ? 1 : 0;
  }
  return static_cast<float>(open) / 64;
}

struct MeasureCells {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  Obstacles obstacles;
  Vec3 down;  // Of length 1, or 0.
  Solid* solids;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Vec3 centre = lattice.centre(x, line);
    if (lattice.is_wall(centre)) return;
    Solid& solid = solids[lattice.index(x, line)];
    const float fixed = obstacles.fixed.distance(centre);
    const float moving = obstacles.moving.distance(centre);
    const float distance = lesser(fixed, moving);
    solid.clearance = static_cast<std::uint8_t>(clamped(fixed, 0, 255));
    solid.is_swept = moving < 2;
    solid.is_overhung = is_overhung(centre, distance);
    const float room = distance > 1.35F ? 1 : distance < -1.35F ? 0 : free_share(centre);
    solid.free = static_cast<std::uint8_t>(std::round(Solid::whole * room));
  }

  [[nodiscard]] WEFT_KERNEL bool is_overhung(Vec3 centre, float distance) const {
    constexpr float least_slant = 0.1F;
    bool is_below =
        magnitude(distance) < 0.9F && dot(normal_of(obstacles, centre), down) > least_slant;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      is_below |= (centre[a] < 2 && down[a] > least_slant) ||
                  (centre[a] > lattice.size()[a] - 2 && down[a] < -least_slant);
    }
    return is_below;
  }

  /// At the places where particles are seeded, so that liquid at rest is exactly as dense as it
  /// should be.
  [[nodiscard]] WEFT_KERNEL float free_share(Vec3 centre) const {
    float share = 0;
    WEFT_ROLLED
    for (int i = 0; i < 64; ++i) {
      Vec3 point = centre;
      float weight = 1;
      WEFT_UNROLL
      for (int a = 0; a < 3; ++a) {
        const float offset = static_cast<float>(i >> 2 * a & 3) / 2 - 0.75F;
        point[a] = clamped(point[a] + offset, 1.25F, lattice.size()[a] - 1.25F);
        weight *= (1 - magnitude(offset)) / 2;
      }
      share += obstacles.distance(point) > skin ? weight : 0;
    }
    return share;
  }
};

/// After SealGaps. A plane of the range is an axis.
struct MeasureFaces {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  Obstacles obstacles;
  Solid* solids;

  WEFT_KERNEL void operator()(Index x, Index line, Index plane) const {
    const auto axis = static_cast<int>(plane);
    const Vec3 centre = lattice.centre(x, line);
    if (lattice.is_wall(centre) || centre[axis] < 2) return;
    const Index i = lattice.index(x, line);
    const Vec3 middle = centre - Vec3::unit(axis) * 0.5F;
    const bool is_clear = solids[i].clearance > 1 && !solids[i].is_swept;
    float face = is_clear ? 1 : open_share(obstacles, middle, axis);
    if (face < 2 / Solid::whole) {
      const float normal = obstacles.distance(middle) > -2 ? normal_of(obstacles, middle)[axis] : 1;
      face = normal * normal - 1;
    }
    if (solids[i].is_sealed || solids[i - lattice.stride(axis)].is_sealed)
      face = lesser(face, 0.0F);
    solids[i].faces[axis] = static_cast<std::int8_t>(Solid::whole * face);
  }
};

/// What the obstacles that move carry through each face, which is what they displace. Through a
/// face that lies wholly in one, that is its velocity. A plane of the range is an axis.
struct MeasureFlux {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  Union<Mover> movers;
  Vec3* flux;

  WEFT_KERNEL void operator()(Index x, Index line, Index plane) const {
    const auto axis = static_cast<int>(plane);
    const Vec3 middle = lattice.centre(x, line) - Vec3::unit(axis) * 0.5F;
    const float covered = 1 - open_share(movers, middle, axis);
    const int count = covered > 0 ? movers.count : 0;
    float nearest = HUGE_VALF;
    float velocity = 0;
    WEFT_ROLLED
    for (int m = 0; m < count; ++m) {
      const float distance = movers.parts[m].distance(middle);
      if (distance < nearest) velocity = movers.parts[m].velocity(middle)[axis];
      nearest = lesser(nearest, distance);
    }
    flux[lattice.index(x, line)][axis] = covered * velocity;
  }
};

}  // namespace weft::flip
