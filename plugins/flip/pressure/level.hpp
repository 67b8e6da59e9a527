// A level of the V-cycle for a seven-point matrix with any coefficients. A coarse cell is eight
// fine ones, and its coefficients are half the sum of theirs, so free surfaces and cut cells need
// no geometry on the coarse grids.
#pragma once

#include <flip/grid/volume.hpp>

namespace weft::flip {

/// (A x)[i] = anchor[i] x[i] + sum over the neighbours j of weight[i, j] (x[i] - x[j])
///
/// A cell that is no unknown has only zeros.
struct Matrix {
  Lattice lattice;
  std::array<float*, 3> weights;  ///< To the cell before, along each axis.
  float* anchors;

  [[nodiscard]] WEFT_KERNEL float times(const float* x, Index i) const {
    float sum = anchors[i] * x[i];
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      const Index step = lattice.stride(a);
      sum += weights[a][i] * (x[i] - x[i - step]) + weights[a][i + step] * (x[i] - x[i + step]);
    }
    return sum;
  }

  /// value / A[i, i]
  [[nodiscard]] WEFT_KERNEL float over_diagonal(float value, Index i) const {
    float diagonal = anchors[i];
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) diagonal += weights[a][i] + weights[a][i + lattice.stride(a)];
    return diagonal > 0 ? value / diagonal : 0;
  }
};

namespace kernels {

/// to = from + omega (b - A from) / diagonal, where `from` may be zero. It moves 28 bytes.
template <bool from_zero>
struct Jacobi {
  Matrix matrix;
  const float *b, *from;
  float* to;
  float omega;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = matrix.lattice.index(x, line);
    to[i] = from_zero ? matrix.over_diagonal(omega * b[i], i)
                      : from[i] + matrix.over_diagonal(omega * (b[i] - matrix.times(from, i)), i);
  }
};

struct Residual {
  Matrix matrix;
  const float *b, *x;
  float* r;

  WEFT_KERNEL void operator()(Index column, Index line, Index /*plane*/) const {
    const Index i = matrix.lattice.index(column, line);
    r[i] = b[i] - matrix.times(x, i);
  }
};

/// Two grids, the second of half the resolution.
struct Nesting {
  Lattice fine, coarse;

  /// The first of the eight.
  [[nodiscard]] WEFT_KERNEL Index child(Index x, Index line) const {
    const Index z = static_cast<unsigned>(line) / static_cast<unsigned>(coarse.lines);
    return fine.index(2 * x, 2 * (line - z * coarse.lines), 2 * z);
  }

  [[nodiscard]] WEFT_KERNEL Index parent(Index x, Index line) const {
    const Index z = static_cast<unsigned>(line) / static_cast<unsigned>(fine.lines);
    return coarse.index(x, (line - z * fine.lines) >> 1, z >> 1);
  }

  /// Over the children on the lower side along an axis.
  template <class Value>
  [[nodiscard]] WEFT_KERNEL float sum_side(Index first, int axis, const Value& value) const {
    const Index u = fine.stride((axis + 1) % 3);
    const Index v = fine.stride((axis + 2) % 3);
    return (value(first) + value(first + u)) + (value(first + v) + value(first + u + v));
  }

  template <class Value>
  [[nodiscard]] WEFT_KERNEL float sum_children(Index first, const Value& value) const {
    return sum_side(first, 0, value) + sum_side(first + 1, 0, value);
  }
};

struct Coarsen {
  Nesting grids;
  Matrix fine, coarse;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = grids.coarse.index(x, line);
    const Index first = grids.child(x, line);
    coarse.anchors[i] = grids.sum_children(first, [&](Index j) { return fine.anchors[j]; }) / 2;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a)
      coarse.weights[a][i] =
          grids.sum_side(first, a, [&](Index j) { return fine.weights[a][j]; }) / 2;
  }
};

struct Restrict {
  Nesting grids;
  const float* r;
  float* b;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    b[grids.coarse.index(x, line)] =
        grids.sum_children(grids.child(x, line), [&](Index j) { return r[j]; });
  }
};

struct Prolong {
  Nesting grids;
  const float* correction;
  float* x;

  WEFT_KERNEL void operator()(Index column, Index line, Index /*plane*/) const {
    x[grids.fine.index(column, line)] += correction[grids.parent(column >> 1, line)];
  }
};

}  // namespace kernels

template <Executor Ex>
class Level {
 public:
  /// `share` is the part that each rank makes from the finer level. If the volume is the same on
  /// all ranks and the finer one is not, they then gather it.
  Level(Volume<Ex> own, Partition share) : volume(std::move(own)), share_(std::move(share)) {}

  [[nodiscard]] Matrix matrix() const {
    return {
        volume.lattice(), {weights_[0].data, weights_[1].data, weights_[2].data}, anchors_.data};
  }

  /// Zeros everything, and moves to other spans.
  void move_to(Spans spans) {
    volume.clear(region, weights_[0], weights_[1], weights_[2], anchors_, b, x, spare);
    region = {};
    region = volume.region(aligned(std::move(spans)));
  }

  void share_matrix() const { volume.exchange(weights_[2]); }

  void coarsen(const Level& fine) {
    make_from(fine, kernels::Coarsen{nesting_in(fine), fine.matrix(), matrix()});
    for (const auto* field : {&weights_[0], &weights_[1], &weights_[2], &anchors_}) gather(*field);
    share_matrix();
  }

  void descend(Level& coarse) {
    relax<true>(spare, spare, first_omega);
    relax<false>(spare, x, second_omega);
    volume.exchange(x);
    volume.for_each(region, kernels::Residual{matrix(), b.data, x.data, spare.data});
    coarse.make_from(*this, kernels::Restrict{coarse.nesting_in(*this), spare.data, coarse.b.data});
    coarse.gather(coarse.b);
  }

  void ascend(Level& coarse) {
    volume.for_each(region, kernels::Prolong{coarse.nesting_in(*this), coarse.x.data, x.data});
    relax<false>(x, spare, second_omega);
    relax<false>(spare, x, first_omega);
  }

  /// The coarsest level is one cell.
  void solve() { relax<true>(x, x, 1); }

  Volume<Ex> volume;
  Region region;
  Cells<float> b = zeros(), x = zeros(), spare = zeros();

 private:
  /// Chebyshev's pair, for the upper four fifths of the spectrum.
  static constexpr float first_omega = 1.577F, second_omega = 0.566F;

  [[nodiscard]] Cells<float> zeros() const { return volume.template field<float>(); }
  [[nodiscard]] kernels::Nesting nesting_in(const Level& fine) const {
    return {fine.volume.lattice(), volume.lattice()};
  }

  template <bool from_zero>
  void relax(const Cells<float>& from, const Cells<float>& to, float omega) const {
    if (!from_zero) volume.exchange(from);
    volume.for_each(region,
                    kernels::Jacobi<from_zero>{matrix(), b.data, from.data, to.data, omega});
  }

  /// Aligned spans may reach past the cells that have children.
  template <class Kernel>
  void make_from(const Level& fine, const Kernel& kernel) const {
    Range range = volume.range(region, share_.rows());
    range.x = range.x & Interval{0, ceil_div(fine.volume.lattice().cells[0], 2)};
    range.cost = 2;
    volume.executor().for_each(range, kernel);
  }

  void gather(const Cells<float>& field) const {
    if (!volume.slab().partition().is_shared()) volume.slab().all_gather(field.grid, share_);
  }

  Partition share_;
  std::array<Cells<float>, 3> weights_{zeros(), zeros(), zeros()};
  Cells<float> anchors_ = zeros();
};

}  // namespace weft::flip
