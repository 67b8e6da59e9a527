// A x = b for a seven-point matrix: conjugate gradients, preconditioned by a V-cycle.
#pragma once

#include <flip/pressure/level.hpp>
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

struct Redirect {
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
struct Curvature {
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
struct Advance {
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
class Multigrid {
 public:
  explicit Multigrid(const Volume<Ex>& volume)
      : solution_(volume.template field<float>()), direction_(volume.template field<float>()) {
    Partition partition = volume.slab().partition();
    std::array<int, 3> cells = volume.lattice().cells;
    levels_.emplace_back(volume, partition);
    for (Index planes = block_planes / 2; std::ranges::max(cells) > 1; planes /= 2) {
      for (int& side : cells) side = (side + 1) / 2;
      const Partition share = partition.coarsened(ceil_div(partition.height(), 2));
      partition = planes > 1 ? share : share.replicated();
      levels_.emplace_back(Volume<Ex>(volume.executor(), cells, partition, 2), share);
    }
  }

  [[nodiscard]] Matrix matrix() const { return finest().matrix(); }
  [[nodiscard]] const Region& region() const { return finest().region; }
  [[nodiscard]] float* right_hand_side() const { return finest().b.data; }
  [[nodiscard]] const Cells<float>& solution() const { return solution_; }

  /// `kernel` sets the matrix, which is zero until then, for unknowns within these spans.
  template <class Kernel>
  void pose(const Spans& unknowns, const Kernel& kernel) {
    finest().volume.clear(region(), solution_);
    levels_[0].move_to(unknowns);
    Spans spans = unknowns;
    for (std::size_t l = 1; l < levels_.size(); ++l) {
      const Volume<Ex>& coarse = levels_[l].volume;
      spans = coarsened(spans, levels_[l - 1].volume.lattice(), coarse.lattice(),
                        coarse.slab().height());
      levels_[l].move_to(spans);
    }
    amend(kernel);
  }

  /// `kernel` changes the matrix, for the same unknowns.
  template <class Kernel>
  void amend(const Kernel& kernel) {
    finest().volume.for_each(region(), kernel, 4);
    finest().share_matrix();
    for (std::size_t l = 1; l < levels_.size(); ++l) levels_[l].coarsen(levels_[l - 1]);
  }

  /// `kernel` sets the right-hand side, and returns its magnitude. The solve ends when the residual
  /// is `tolerance` times that, or `negligible`.
  template <class Kernel>
  linear::Outcome solve(const Kernel& kernel, double tolerance, double negligible,
                        int most_iterations) {
    const Volume<Ex>& volume = finest().volume;
    volume.clear(region(), solution_);
    const double residual = volume.reduce(region(), Max{}, kernel);
    const double wanted = greater(tolerance * residual, negligible);
    const linear::Outcome outcome = linear::solve(*this, residual, wanted, most_iterations);
    volume.exchange(solution_);
    return outcome;
  }

  // For ConjugateGradient. The finest level's b is r, its x is z, and its spare is A p.

  double precondition() {
    linear::v_cycle(levels_[0], std::span<Level<Ex>>(levels_).subspan(1));
    return finest().volume.reduce(region(), Sum{},
                                  kernels::Dot{lattice(), finest().b.data, finest().x.data});
  }

  double update_direction(double beta) {
    const Volume<Ex>& volume = finest().volume;
    volume.for_each(region(), kernels::Redirect{lattice(), finest().x.data, direction_.data,
                                                static_cast<float>(beta)});
    volume.exchange(direction_);
    return volume.reduce(region(), Sum{},
                         kernels::Curvature{matrix(), direction_.data, finest().spare.data});
  }

  double advance(double alpha) {
    return finest().volume.reduce(
        region(), Max{},
        kernels::Advance{lattice(), direction_.data, finest().spare.data, solution_.data,
                         finest().b.data, static_cast<float>(alpha)});
  }

 private:
  [[nodiscard]] const Level<Ex>& finest() const { return levels_[0]; }
  [[nodiscard]] const Lattice& lattice() const { return finest().volume.lattice(); }

  std::vector<Level<Ex>> levels_;
  Cells<float> solution_, direction_;
};

}  // namespace weft::flip
