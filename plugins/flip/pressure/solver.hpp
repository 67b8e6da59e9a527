// Solves A x = b by conjugate gradients, preconditioned by a V-cycle.
#pragma once

#include <flip/pressure/kernels.hpp>
#include <flip/pressure/v_cycle.hpp>
#include <numerics/linear/conjugate_gradient.hpp>
#include <numerics/linear/v_cycle.hpp>

namespace weft::flip {
namespace kernels {

struct Dot {
  Lattice lattice;
  const float *a, *b;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    return static_cast<double>(a[i]) * b[i];
  }
};

/// p = z + beta p
struct UpdateDirection {
  Lattice lattice;
  const float* z;
  float* p;
  float beta;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    p[i] = beta != 0 ? z[i] + beta * p[i] : z[i];
  }
};

/// q = A p;  returns p q
struct ApplyMatrix {
  Matrix matrix;
  const float* p;
  float* q;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = matrix.lattice.index(x, line);
    const float product = matrix.times(p, i);
    q[i] = product;
    return static_cast<double>(p[i]) * product;
  }
};

/// x += alpha p,  r -= alpha q;  returns |r|
struct UpdateSolution {
  Lattice lattice;
  const float *p, *q;
  float *x, *r;
  float alpha;

  WEFT_KERNEL double operator()(Index column, Index line, Index /*plane*/) const {
    const Index i = lattice.index(column, line);
    x[i] += alpha * p[i];
    const float residual = r[i] - alpha * q[i];
    r[i] = residual;
    return magnitude(residual);
  }
};

}  // namespace kernels

template <Executor Ex>
class MultigridSolver {
 public:
  MultigridSolver(Ex& ex, Multigrid& multigrid)
      : ex_(ex), multigrid_(multigrid), finest_(multigrid.finest()) {
    levels_.reserve(multigrid.levels.size());
    for (Level& level : multigrid.levels) levels_.emplace_back(ex, level);
  }

  /// Clears the matrix, and moves every level to cover these unknowns.
  void reset(Spans unknowns) {
    clear_cells(ex_, finest_.slab, finest_.region, multigrid_.solution);
    levels_[0].reset(unknowns);
    for (std::size_t l = 1; l < levels_.size(); ++l) {
      const GridSlab& coarse = multigrid_.levels[l].slab;
      unknowns = coarsened(unknowns, multigrid_.levels[l - 1].slab.lattice(), coarse.lattice(),
                           coarse.partition().height());
      levels_[l].reset(unknowns);
    }
  }

  /// Runs a kernel that changes the finest matrix, and then computes the coarser matrices.
  template <class Kernel>
  void update_matrix(const Kernel& kernel) {
    for_each_cell(ex_, finest_.slab, finest_.region, kernel, 4);
    finest_.slab.exchange(finest_.weights[2]);
    for (std::size_t l = 1; l < levels_.size(); ++l) levels_[l].coarsen(multigrid_.levels[l - 1]);
  }

  /// `kernel` sets the right-hand side, and returns its magnitude.
  template <class Kernel>
  linear::Outcome solve(const Kernel& kernel, Tolerance tolerance) {
    clear_cells(ex_, finest_.slab, finest_.region, multigrid_.solution);
    const double residual = reduce(Max{}, kernel);
    const double wanted = greater(tolerance.relative * residual, tolerance.absolute);
    const linear::Outcome outcome = linear::solve(*this, residual, wanted, max_iterations);
    finest_.slab.exchange(multigrid_.solution);
    return outcome;
  }

  // The steps of conjugate gradients. The finest level's b is r, its x is z, and its scratch is A
  // p.

  double precondition() {
    linear::v_cycle(levels_[0], std::span<LevelOn<Ex>>(levels_).subspan(1));
    return reduce(Sum{}, kernels::Dot{lattice(), finest_.b.data, finest_.x.data});
  }

  double update_direction(double beta) {
    float* const p = multigrid_.direction.data;
    for_each_cell(ex_, finest_.slab, finest_.region,
                  kernels::UpdateDirection{lattice(), finest_.x.data, p, static_cast<float>(beta)});
    finest_.slab.exchange(multigrid_.direction);
    return reduce(Sum{}, kernels::ApplyMatrix{finest_.matrix(), p, finest_.scratch.data});
  }

  double advance(double alpha) {
    return reduce(Max{}, kernels::UpdateSolution{lattice(), multigrid_.direction.data,
                                                 finest_.scratch.data, multigrid_.solution.data,
                                                 finest_.b.data, static_cast<float>(alpha)});
  }

 private:
  /// A solve usually takes fewer than ten.
  static constexpr int max_iterations = 1000;

  [[nodiscard]] const Lattice& lattice() const { return finest_.slab.lattice(); }

  template <class Reduction, class Kernel>
  double reduce(Reduction reduction, const Kernel& kernel) {
    return reduce_cells(ex_, finest_.slab, finest_.region, reduction, kernel);
  }

  Ex& ex_;
  Multigrid& multigrid_;
  const Level& finest_;
  std::vector<LevelOn<Ex>> levels_;
};

}  // namespace weft::flip
