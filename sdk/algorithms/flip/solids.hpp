// What the grid knows of the walls and the obstacles.
#pragma once

#include <algorithms/flip/faces.hpp>
#include <algorithms/flip/shape.hpp>

namespace weft::flip {

/// Of a cell, and of its three lower faces. All zeros is solid.
struct Solid {
  static constexpr float whole = 64;

  /// Above 0, the share of the face that is open. Below, the face is closed, and this is minus the
  /// share of its velocity component that runs along the solid.
  std::array<std::int8_t, 3> faces;
  std::uint8_t free;       ///< The share of the cell's density kernel that is not in an obstacle.
  std::uint8_t clearance;  ///< Whole cells from its centre to the nearest obstacle.

  /// With no roomy cell round it. In such a gap the particles could not say where the liquid is,
  /// and air that never fills would drain the tank, so it counts as solid.
  bool is_sealed;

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

/// The cells, or after SealGaps, the faces along one axis.
template <int axis>
struct MeasureSolids {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  Obstacles obstacles;
  Solid* solids;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Vec3 centre = lattice.centre(x, line);
    if (length(centre - lattice.mirrored(centre)) > 0) return;  // A wall.
    const float distance = obstacles.distance(centre);
    const Index i = lattice.index(x, line);
    Solid& solid = solids[i];
    if constexpr (axis == at_centres) {
      solid.clearance = static_cast<std::uint8_t>(clamped(distance, 0, 255));
      solid.free = static_cast<std::uint8_t>(
          std::round(Solid::whole * (distance > 2 ? 1 : free_share(centre))));
    } else {
      const bool is_sealed = solid.is_sealed || solids[i - lattice.stride(axis)].is_sealed;
      float face = centre[axis] < 2 ? 0 : distance > 2 ? 1 : face_share(centre);
      if (is_sealed) face = lesser(face, 0.0F);
      solid.faces[axis] = static_cast<std::int8_t>(Solid::whole * face);
    }
  }

  /// A face that lies on a solid's surface is closed.
  [[nodiscard]] WEFT_KERNEL bool is_free(Vec3 point) const {
    return obstacles.distance(point) > 1e-3F;
  }

  [[nodiscard]] WEFT_KERNEL float face_share(Vec3 centre) const {
    const Vec3 middle = centre - Vec3::unit(axis) * 0.5F;
    int open = 0;
    WEFT_ROLLED
    for (int i = 0; i < 64; ++i) {
      const int across = i / 8;
      open +=
          is_free(middle + Vec3::unit((axis + 1) % 3) * ((static_cast<float>(i % 8) - 3.5F) / 8) +
                  Vec3::unit((axis + 2) % 3) * ((static_cast<float>(across) - 3.5F) / 8))
              ? 1
              : 0;
    }
    if (open > 1) return static_cast<float>(open) / 64;
    const float normal = obstacles.normal(middle)[axis];
    return normal * normal - 1;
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
      share += is_free(point) ? weight : 0;
    }
    return share;
  }
};

}  // namespace weft::flip
