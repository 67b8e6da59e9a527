// The kernels that find the free surface from the particles' density.
#pragma once

#include <flip/grid/geometry.hpp>

namespace weft::flip::kernels {

/// The liquid fraction of a cell: 1 in the liquid and 0 in the air. Beside a solid, it is relative
/// to the cell's free volume.
struct LiquidFraction {
  Lattice lattice;
  const float* density;
  const Solid* solids;
  int vertical;  ///< The axis that gravity is nearest to.

  /// The fraction after smoothing with weights of 1 2 1 along each axis.
  [[nodiscard]] WEFT_KERNEL float smooth(Index i) const {
    float mass = 0;
    float volume = 0;
    WEFT_ROLLED
    for (int near = 0; near < 9; ++near) {
      const Index j = i + (near % 3 - 1) * lattice.stride(1) + (near / 3 - 1) * lattice.stride(2);
      const float weight = (near % 3 == 1 ? 2.0F : 1) * (near / 3 == 1 ? 2.0F : 1);
      WEFT_UNROLL
      for (int x = -1; x <= 1; ++x) {
        const float free = solids[j + x].free_fraction();
        mass += (x == 0 ? 2 * weight : weight) * lesser(density[j + x], 1.2F * free);
        volume += (x == 0 ? 2 * weight : weight) * free;
      }
    }
    return volume > 0 ? mass / volume : 0;
  }

  /// A cell that is mostly solid takes its fraction from the mostly free cells round it. Those at
  /// its own height weigh most, so that still water runs flat into the solid. Only cells that are
  /// connected by open faces count: air from behind a thin wall would make a drain that never
  /// fills.
  [[nodiscard]] WEFT_KERNEL float operator()(Index i) const {
    if (solids[i].is_mostly_free()) return density[i] / solids[i].free_fraction();
    if (solids[i].is_sealed || !has_open_face(lattice, solids, i)) return 0;
    float sum = 0;
    float weights = 0;
    // Along each axis, digit 0 stays, 1 steps back and 2 steps forward. So nearer cells come first.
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
      if ((reached >> near & 1U) == 0 || !solids[j].is_mostly_free()) continue;
      const float weight = (digit(vertical) == 0 ? 64.0F : 1) * solids[j].free_fraction();
      sum += weight * density[j] / solids[j].free_fraction();
      weights += weight;
    }
    // Particles that lie low on a floor add nothing to the cells above. Judged by those cells
    // alone, this cell would stay air, and could hold any number of particles.
    const float from_own_density = density[i] / greater(solids[i].free_fraction(), 0.1F) - 0.5F;
    return weights > 0 ? greater(sum / weights, from_own_density) : density[i] > 0 ? 1 : 0;
  }

  WEFT_KERNEL static int power_of_three(int axis) { return axis == 0 ? 1 : axis == 1 ? 3 : 9; }
};

/// Computes phi from the liquid fraction. With trilinear weights, a cell at distance d outside a
/// flat surface has the fraction (1 - d)^2 / 2. Returns the cell's x if it is liquid.
struct BuildLevelSet {
  LiquidFraction fraction;
  LevelSet level_set;

  WEFT_KERNEL Interval operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = fraction.lattice.index(x, line);
    const float full = lesser(fraction(i), 1.0F);
    const float depth = std::sqrt(2 * lesser(full, 1 - full));
    level_set.values[i] = full > 0.5F ? 2 - depth : depth;
    return level_set.is_liquid(i) ? Interval{x, x + 1} : Interval{};
  }
};

}  // namespace weft::flip::kernels
