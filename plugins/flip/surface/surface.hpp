// Where the liquid ends, from the particles' density.
#pragma once

#include <flip/grid/solids.hpp>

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
  /// its own level, so that the surface of still water runs flat into the solid. Only those count
  /// that open faces lead to: with air from behind a thin wall, it would be a drain that never
  /// fills.
  [[nodiscard]] WEFT_KERNEL float operator()(Index i) const {
    if (solids[i].is_roomy()) return density[i] / solids[i].room();
    if (solids[i].is_sealed || !has_open_face(lattice, solids, i)) return 0;
    float sum = 0;
    float weights = 0;
    // Along each axis, digit 0 stays, 1 goes back and 2 goes on. So nearer cells come first.
    unsigned reached = 1;
    WEFT_ROLLED
    for (int near = 1; near < 27; ++near) {
      const auto digit = [&](int a) { return near / power_of_three(a) % 3; };
      const auto step = [&](int a) {
        return (digit(a) == 1 ? -1 : digit(a) / 2) * lattice.stride(a);
      };
      const Index j = i + step(0) + step(1) + step(2);
      WEFT_UNROLL
      for (int a = 0; a < 3; ++a) {
        const bool is_open = solids[digit(a) == 1 ? j - step(a) : j].faces[a] > 0;
        if (is_open) reached |= (reached >> (near - digit(a) * power_of_three(a)) & 1U) << near;
      }
      if ((reached >> near & 1U) == 0 || !solids[j].is_roomy()) continue;
      const float weight = (digit(vertical) == 0 ? 64.0F : 1) * solids[j].room();
      sum += weight * density[j] / solids[j].room();
      weights += weight;
    }
    // Particles that lie low on a floor add nothing to the cells above. If it went by those alone,
    // this cell would stay air, and swallow any number of them.
    const float crowded = density[i] / greater(solids[i].room(), 0.1F) - 0.5F;
    return weights > 0 ? greater(sum / weights, crowded) : density[i] > 0 ? 1 : 0;
  }

  WEFT_KERNEL static int power_of_three(int axis) { return axis == 0 ? 1 : axis == 1 ? 3 : 9; }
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

/// The liquid that a cell holds beyond its own volume.
struct Overfill {
  Lattice lattice;
  const float* density;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    return greater(density[lattice.index(x, line)] - 1, 0.0F);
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
