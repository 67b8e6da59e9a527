// Where the liquid ends, from the particles' density.
#pragma once

#include <algorithms/flip/solids.hpp>

namespace weft::flip {

/// 1 in the liquid and 0 in the air. Beside a solid, only the room that there is counts.
struct Fullness {
  Lattice lattice;
  const float* density;
  const Solid* solids;
  int vertical;  ///< The axis that gravity is nearest to.

  /// With weights of 1 2 1 along each axis.
  [[nodiscard]] WEFT_KERNEL float smooth(Index i) const {
    float mass = 0;
    float room = 0;
    WEFT_ROLLED
    for (int near = 0; near < 9; ++near) {
      const Index j = i + (near % 3 - 1) * lattice.stride(1) + (near / 3 - 1) * lattice.stride(2);
      const float weight = (near % 3 == 1 ? 2.0F : 1) * (near / 3 == 1 ? 2.0F : 1);
      WEFT_UNROLL
      for (int x = -1; x <= 1; ++x) {
        const float free = solids[j + x].room();
        mass += (x == 0 ? 2 * weight : weight) * lesser(density[j + x], 1.2F * free);
        room += (x == 0 ? 2 * weight : weight) * free;
      }
    }
    return room > 0 ? mass / room : 0;
  }

  /// A cell that is mostly solid takes it from the roomy ones round it, and above all from those on
  /// its own level, so that the surface of still water runs flat into the solid.
  [[nodiscard]] WEFT_KERNEL float operator()(Index i) const {
    if (solids[i].is_roomy()) return density[i] / solids[i].room();
    if (solids[i].is_sealed || !has_open_face(i)) return 0;
    float sum = 0;
    float weights = 0;
    WEFT_ROLLED
    for (int near = 0; near < 27; ++near) {
      const Index j = lattice.neighbour(i, near);
      if (!solids[j].is_roomy()) continue;
      const int along_gravity = (vertical == 0 ? near : vertical == 1 ? near / 3 : near / 9) % 3;
      const float weight = (along_gravity == 1 ? 64.0F : 1) * solids[j].room();
      sum += weight * density[j] / solids[j].room();
      weights += weight;
    }
    return sum / weights;
  }

  [[nodiscard]] WEFT_KERNEL bool has_open_face(Index i) const {
    bool is_open = false;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a)
      is_open |= solids[i].faces[a] > 0 || solids[i + lattice.stride(a)].faces[a] > 0;
    return is_open;
  }
};

/// Stored as 1 - phi, so that zero is air. phi is the signed distance to the surface, up to a cell.
struct LevelSet {
  float* values;

  [[nodiscard]] WEFT_KERNEL float phi(Index i) const { return 1 - values[i]; }
  [[nodiscard]] WEFT_KERNEL bool is_liquid(Index i) const { return values[i] > 1; }
};

namespace kernels {

/// Under a tent, a flat surface at distance d gives a fullness of (1 - d)^2 / 2 on its dry side.
/// Returns the cell's x if it is liquid.
struct FindSurface {
  Fullness fullness;
  LevelSet level_set;

  WEFT_KERNEL Interval operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = fullness.lattice.index(x, line);
    const float full = lesser(fullness(i), 1.0F);
    const float depth = std::sqrt(2 * lesser(full, 1 - full));
    level_set.values[i] = full > 0.5F ? 2 - depth : depth;
    return level_set.is_liquid(i) ? Interval{x, x + 1} : Interval{};
  }
};

/// In cells.
struct EnclosedVolume {
  Lattice lattice;
  LevelSet level_set;
  const Solid* solids;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    return clamped(0.5F - level_set.phi(i), 0, 1) * solids[i].room();
  }
};

}  // namespace kernels
}  // namespace weft::flip
