// The coarse levels of the multigrid cycle.
//
// Point (I, J) of a level lies on point (2I, 2J) of the finer one. Interpolation P is bilinear,
// restriction is its transpose, and the operator is Galerkin's P'AP: nine points with coefficients
// that vary. That is how holes and lines far thinner than a coarse cell still count on it.
#pragma once

#include <weft/sdk/ranks/slab.hpp>

#include <array>
#include <utility>

namespace weft::poisson {

/// A symmetric nine-point operator. A point stores its couplings to itself and to the four
/// neighbours that follow it in row order; the other four are stored by the neighbours.
struct Stencil {
  static constexpr Index planes = 5;

  Field<float> stored;

  /// Negative for the couplings that the neighbour stores.
  WEFT_KERNEL static constexpr int plane_of(int dx, int dy) { return 3 * dy + dx; }

  /// Between (x, y) and (x + dx, y + dy).
  WEFT_KERNEL float operator()(Index x, Index y, int dx, int dy) const {
    const int plane = plane_of(dx, dy);
    return plane >= 0 ? stored(x, y, plane) : stored(x + dx, y + dy, -plane);
  }

  /// The same from the point (u, v) away from the coarser level's point (i, j).
  [[nodiscard]] WEFT_KERNEL float near(Index i, Index j, int u, int v, int dx, int dy) const {
    return (*this)(2 * i + u, 2 * j + v, dx, dy);
  }
};

namespace kernels {

/// Calls visit(dx, dy) on a 3x3 block, unrolled so that the offsets are constants.
template <class Visit>
WEFT_KERNEL void for_3x3(const Visit& visit) {
  WEFT_UNROLL
  for (int dy = -1; dy <= 1; ++dy) {
    WEFT_UNROLL
    for (int dx = -1; dx <= 1; ++dx) visit(dx, dy);
  }
}

/// The weight of a coarse point at the fine point (u, v) away from it.
WEFT_KERNEL constexpr float hat(int u, int v) {
  return static_cast<float>(greater(2 - magnitude(u), 0) * greater(2 - magnitude(v), 0)) / 4;
}

/// (P'AP)(I, I + D) = sum over u and d of  hat(u) A(2I + u, 2I + u + d) hat(u + d - 2D)
template <class FineStencil>
struct Galerkin {
  FineStencil fine;
  Field<float> coarse;

  WEFT_KERNEL void operator()(Index i, Index j, Index /*plane*/) const {
    // A times this point's hat function, on the 5x5 fine points that it reaches.
    std::array<std::array<float, 5>, 5> product{};
    for_3x3([&](int u, int v) {
      for_3x3([&](int dx, int dy) {
        product[v + dy + 2][u + dx + 2] += hat(u, v) * fine.near(i, j, u, v, dx, dy);
      });
    });
    for_3x3([&](int di, int dj) {
      if (Stencil::plane_of(di, dj) < 0) return;
      float sum = 0;
      for_3x3([&](int u, int v) {
        const int x = 2 * di + u;
        const int y = 2 * dj + v;
        if (magnitude(x) <= 2 && magnitude(y) <= 2) sum += hat(u, v) * product[y + 2][x + 2];
      });
      coarse(i, j, Stencil::plane_of(di, dj)) = sum;
    });
  }
};

/// Jacobi's weight. Where the mask cuts a hat function, plain damping can diverge; keeping below
/// 2 / sum |A(p, q)| cannot (the l1 smoother of Baker, Falgout, Kolev and Yang, 2011). In the
/// interior it is the usual damping, of 0.9.
struct SmoothingWeight {
  Stencil a;
  Field<float> weight;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    float row_sum = 0;
    for_3x3([&](int dx, int dy) { row_sum += magnitude(a(x, y, dx, dy)); });
    const float diagonal = a(x, y, 0, 0);
    weight(x, y) = diagonal > 0 ? 1 / greater(diagonal, row_sum / 1.8F) : 0;
  }
};

/// e = w b: a sweep from zero.
struct FirstSweep {
  Field<float> weight, b, e;

  WEFT_KERNEL void operator()(Index x, Index y, Index c) const {
    e(x, y, c) = weight(x, y) * b(x, y, c);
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

/// fine += P coarse, on two columns at a time. An odd width spills into the margin, where no
/// coupling leads.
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
  /// The level below a grid of `finer_width` points, whose operator is `finer_stencil`.
  template <class FineStencil>
  CoarseLevel(const Slab<Ex>& finer, Index finer_width, const FineStencil& finer_stencil,
              Index channels, int sweeps)
      : share_(finer.partition().coarsened(finer.height() / 2 + 1)),
        slab_(slab_for(finer.executor(), finer_width / 2 + 1, share_)),
        sweeps_(sweeps),
        stencil_(slab_.template grid<float>(Stencil::planes)),
        weight_(slab_.template grid<float>()),
        b_(slab_.template grid<float>(channels)),
        e_(slab_.template grid<float>(channels)),
        next_e_(slab_.template grid<float>(channels)),
        residual_(slab_.template grid<float>(channels)) {
    fill(stencil_, 1, kernels::Galerkin<FineStencil>{finer_stencil, stencil_});
    slab_.exchange(stencil_, halo);
    slab_.for_each(slab_.range(), kernels::SmoothingWeight{stencil(), weight_});
  }

  [[nodiscard]] bool is_coarsest() const { return slab_.width() <= 2 && slab_.height() <= 2; }

  /// Levels shrink fourfold, so more sweeps cost little there, and they save a third of the
  /// iterations on ragged masks.
  [[nodiscard]] CoarseLevel coarsened() const {
    return {slab_, slab_.width(), stencil(), b_.planes(), lesser(sweeps_ + 1, max_sweeps)};
  }

  /// Where the finer level's restriction writes, and what its interpolation reads.
  [[nodiscard]] Field<float> right_hand_side() const { return b_; }
  [[nodiscard]] Field<float> solution() const { return e_; }

  /// Runs the finer level's restriction.
  template <class Restriction>
  void receive(const Restriction& restriction) {
    fill(b_, b_.planes(), restriction);
  }

  void descend(CoarseLevel& next) {
    smooth_from_zero(sweeps_);
    slab_.for_each(points(), kernels::CoarseResidual{stencil(), b_, e_, residual_});
    slab_.exchange(residual_);
    next.receive(kernels::Restrict{residual_, next.right_hand_side()});
  }

  void ascend(const CoarseLevel& next) {
    slab_.for_each({{0, ceil_div(slab_.width(), 2)}, slab_.rows(), e_.planes()},
                   kernels::Prolong{next.solution(), e_});
    slab_.exchange(e_);
    smooth(sweeps_);
  }

  /// For the coarsest level, of four points at most.
  void solve() { smooth_from_zero(2 * max_sweeps); }

 private:
  static constexpr int max_sweeps = 3;
  static constexpr Index halo = 2;

  /// A small level is quicker to work on whole, on every rank, than to exchange.
  static Slab<Ex> slab_for(Ex& ex, Index width, const Partition& share) {
    const bool small = share.thinnest() < 2 * halo || width * share.height() < 4096;
    return {ex, width, small ? share.replicated() : share, halo};
  }

  [[nodiscard]] Stencil stencil() const { return {stencil_}; }
  [[nodiscard]] Range points() const { return slab_.range(b_.planes()); }

  /// Each rank computes the rows that lie on its rows of the finer level.
  template <class Kernel>
  void fill(const Grid<float>& grid, Index planes, const Kernel& kernel) {
    slab_.for_each({{0, slab_.width()}, share_.rows(), planes}, kernel);
    if (!slab_.partition().is_shared()) slab_.all_gather(grid, share_);
  }

  void smooth_from_zero(int sweeps) {
    slab_.for_each(points(), kernels::FirstSweep{weight_, b_, e_});
    slab_.exchange(e_, halo);
    smooth(sweeps - 1);
  }

  void smooth(int sweeps) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      slab_.for_each(points(), kernels::JacobiSweep{{stencil(), b_, e_, next_e_}, weight_});
      std::swap(e_, next_e_);
      slab_.exchange(e_, halo);
    }
  }

  Partition share_;
  Slab<Ex> slab_;
  int sweeps_;
  Grid<float> stencil_, weight_, b_, e_, next_e_, residual_;
};

}  // namespace weft::poisson
