// The coarse levels of the multigrid cycle over a box.
#pragma once

#include <weft/sdk/ranks/slab.hpp>

#include <numerics/linear/v_cycle.hpp>
#include <poisson/multigrid/galerkin.hpp>
#include <poisson/multigrid/storage.hpp>

#include <array>
#include <span>
#include <utility>

namespace weft::poisson {

/// A symmetric nine-point operator. A point stores its couplings to itself and to the four
/// neighbours that follow it in row order; the other four are stored by the neighbours.
struct Stencil {
  Field<float> stored;

  /// The plane that holds a coupling. It is negative if the neighbour stores the coupling.
  WEFT_KERNEL static constexpr int plane_of(int dx, int dy) { return 3 * dy + dx; }

  /// The coupling between (x, y) and (x + dx, y + dy).
  WEFT_KERNEL float operator()(Index x, Index y, int dx, int dy) const {
    const int plane = plane_of(dx, dy);
    return plane >= 0 ? stored(x, y, plane) : stored(x + dx, y + dy, -plane);
  }

  /// The coupling between (2i + u, 2j + v) and the point (dx, dy) further on.
  [[nodiscard]] WEFT_KERNEL float coupling_near(Index i, Index j, int u, int v, int dx,
                                                int dy) const {
    return (*this)(2 * i + u, 2 * j + v, dx, dy);
  }
};

namespace kernels {

template <class FineStencil>
struct Galerkin {
  FineStencil fine;
  Field<float> coarse;

  WEFT_KERNEL void operator()(Index i, Index j, Index /*plane*/) const {
    galerkin_row(
        [&](int u, int v, int dx, int dy) { return fine.coupling_near(i, j, u, v, dx, dy); },
        [&](int di, int dj, float coupling) {
          if (Stencil::plane_of(di, dj) >= 0) coarse(i, j, Stencil::plane_of(di, dj)) = coupling;
        });
  }
};

struct SmoothingWeight {
  Stencil a;
  Field<float> weight;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    float row_sum = 0;
    for_3x3([&](int dx, int dy) { row_sum += magnitude(a(x, y, dx, dy)); });
    weight(x, y) = jacobi_weight(a(x, y, 0, 0), row_sum);
  }
};

/// e = w b: a sweep from zero.
struct FirstSweep {
  Field<float> weight, b, e;

  WEFT_KERNEL void operator()(Index x, Index y, Index c) const {
    e(x, y, c) = weight(x, y) * b(x, y, c);
  }
};

/// Computes b with the finer level's restriction, and sweeps in the same pass.
template <class Restriction>
struct RestrictAndSweep {
  Restriction restriction;
  FirstSweep sweep;

  WEFT_KERNEL void operator()(Index x, Index y, Index c) const {
    restriction(x, y, c);
    sweep(x, y, c);
  }
};

/// result = b - A e
struct CoarseResidual {
  Stencil a;
  Field<float> b, e, result;

  [[nodiscard]] WEFT_KERNEL float at(Index x, Index y, Index c) const {
    float residual = b(x, y, c);
    for_3x3([&](int dx, int dy) { residual -= a(x, y, dx, dy) * e(x + dx, y + dy, c); });
    return residual;
  }
  WEFT_KERNEL void operator()(Index x, Index y, Index c) const { result(x, y, c) = at(x, y, c); }
};

/// result = e + w (b - A e)
struct JacobiSweep {
  CoarseResidual residual;
  Field<float> weight;

  WEFT_KERNEL void operator()(Index x, Index y, Index c) const {
    residual.result(x, y, c) = residual.e(x, y, c) + weight(x, y) * residual.at(x, y, c);
  }
};

/// coarse = P' fine
struct Restrict {
  Field<float> fine, coarse;

  WEFT_KERNEL void operator()(Index i, Index j, Index c) const {
    float sum = 0;
    for_3x3([&](int u, int v) { sum += hat(u, v) * fine(2 * i + u, 2 * j + v, c); });
    coarse(i, j, c) = sum;
  }
};

/// P coarse at the fine point (2i + odd_x, y).
WEFT_KERNEL inline float interpolate(const Field<float>& coarse, Index i, Index odd_x, Index y,
                                     Index c) {
  const Index below = y >> 1;
  const Index above = (y + 1) >> 1;
  return ((coarse(i, below, c) + coarse(i + odd_x, below, c)) +
          (coarse(i, above, c) + coarse(i + odd_x, above, c))) /
         4;
}

/// fine += P coarse, on two columns at a time. With an odd width it writes one column of the
/// margin, whose couplings are all zero.
struct Prolong {
  Field<float> coarse, fine;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    fine(2 * i, y, c) += interpolate(coarse, i, 0, y, c);
    fine(2 * i + 1, y, c) += interpolate(coarse, i, 1, y, c);
  }
};

}  // namespace kernels

/// Solves A e = b approximately, in single precision, as one level of linear::v_cycle.
template <Executor Ex>
class CoarseLevel {
 public:
  /// Computes the level's operator from that of the finer level. `depth` is 1 for the first coarse
  /// level. `storage` must outlive it, and have clear margins.
  template <class FineStencil>
  CoarseLevel(Ex& ex, CoarseStorage& storage, const FineStencil& finer_stencil, int depth)
      : grids_(storage),
        slab_(ex, storage.shape.width, storage.partition, halo),
        sweeps_(lesser(depth, max_sweeps)) {
    fill(grids_.stencil, 1, kernels::Galerkin<FineStencil>{finer_stencil, grids_.stencil});
    slab_.exchange(grids_.stencil, halo);
    slab_.for_each(slab_.range(), kernels::SmoothingWeight{stencil(), grids_.weight});
  }

  [[nodiscard]] Stencil stencil() const { return {grids_.stencil}; }

  /// The finer level's restriction writes the first, and its interpolation reads the second.
  [[nodiscard]] Field<float> right_hand_side() const { return grids_.b; }
  [[nodiscard]] Field<float> solution() const { return grids_.e; }

  /// Computes the right-hand side with the finer level's restriction kernel, and does the first
  /// sweep.
  template <class Restriction>
  void restrict_with(const Restriction& restriction) {
    const kernels::FirstSweep sweep{grids_.weight, grids_.b, grids_.e};
    fill(grids_.b, grids_.b.planes(), kernels::RestrictAndSweep<Restriction>{restriction, sweep});
    if (is_gathered()) slab_.for_each(points(), sweep);
  }

  /// One V-cycle, after restrict_with() on the first level. Channels do not affect each other.
  static void cycle(Ex& ex, std::span<CoarseLevel> levels) {
    in_one_block<kernels::RestrictAndSweep<kernels::Restrict>, kernels::JacobiSweep,
                 kernels::CoarseResidual, kernels::Prolong>(ex, [&] { linear::v_cycle(levels); });
  }

  void descend(CoarseLevel& next) {
    smooth(sweeps_ - 1);
    slab_.exchange_and_for_each(
        grids_.e, 1, points(),
        kernels::CoarseResidual{stencil(), grids_.b, grids_.e, grids_.residual});
    slab_.exchange(grids_.residual);
    next.restrict_with(kernels::Restrict{grids_.residual, next.right_hand_side()});
  }

  void ascend(const CoarseLevel& next) {
    slab_.for_each({{0, ceil_div(slab_.width(), 2)}, slab_.rows(), grids_.e.planes()},
                   kernels::Prolong{next.solution(), grids_.e});
    smooth(sweeps_);
    slab_.exchange(grids_.e, halo);
  }

  /// Solves the coarsest level, which has at most four points.
  void solve() {
    smooth(2 * max_sweeps - 1);
    slab_.exchange(grids_.e, halo);
  }

 private:
  /// Levels shrink fourfold, so more sweeps on the deeper ones cost little, and they save a third
  /// of the iterations on ragged masks.
  static constexpr int max_sweeps = 3;
  static constexpr Index halo = CoarseStorage::halo;

  [[nodiscard]] Range points() const { return slab_.range(grids_.b.planes()); }

  /// Whether every rank holds all of this level, but only its share of the finer one.
  [[nodiscard]] bool is_gathered() const {
    return grids_.share.is_shared() && !slab_.partition().is_shared();
  }

  /// Each rank computes the rows that lie on its rows of the finer level.
  template <class Kernel>
  void fill(const Grid<float>& grid, Index planes, const Kernel& kernel) {
    slab_.for_each({{0, slab_.width()}, grids_.share.rows(), planes}, kernel);
    if (is_gathered()) slab_.all_gather(grid, grids_.share);
  }

  void smooth(int sweeps) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      slab_.exchange_and_for_each(
          grids_.e, 1, points(),
          kernels::JacobiSweep{{stencil(), grids_.b, grids_.e, grids_.next_e}, grids_.weight});
      std::swap(grids_.e, grids_.next_e);
    }
  }

  CoarseStorage& grids_;
  Slab<Ex> slab_;
  int sweeps_;
};

}  // namespace weft::poisson
