// The arrays of multigrid on all levels. The constructors only allocate, so that memory.cpp can
// measure them.
#pragma once

#include <numerics/linear/conjugate_gradient.hpp>
#include <poisson/problem/decomposition.hpp>

#include <vector>

namespace weft::poisson {

/// The arrays of one coarse level, for A e = b.
struct CoarseStorage {
  static constexpr Index halo = 2;
  static constexpr Index stencil_planes = 5;

  /// The level below one that is `finer_width` points wide, and is divided among ranks as `finer`.
  CoarseStorage(Arena& arena, const Partition& finer, Index finer_width, Index channels);

  template <Executor Ex>
  void clear_margins(Ex& ex) {
    poisson::clear_margins(ex, stencil, weight, b, e, next_e, residual);
  }

  Partition share;      ///< Gives each rank the rows that lie on its rows of the finer level.
  Partition partition;  ///< The same, or for a small level, all rows on every rank.
  GridShape shape;
  Grid<float> stencil, weight, b, e, next_e, residual;
};

struct MultigridStorage {
  MultigridStorage(Arena& arena, const Region& region, const Decomposition& decomposition);

  // The vectors of conjugate gradients; see reduced_system.hpp. `t` lies on the reds.
  Grid<double> u, t;
  Grid<float> z, p;
  Buffer<linear::CgState> state;
  Buffer<double> diagonal_part;  ///< p D p

  std::vector<CoarseStorage> levels;  ///< The finest comes first.
};

}  // namespace weft::poisson
