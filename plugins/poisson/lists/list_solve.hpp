// Solves a problem by multigrid on lists. There are few nodes, so every rank solves for all of
// them, and writes its own rows of the result.
#pragma once

#include <poisson/lists/list_system.hpp>
#include <poisson/multigrid/iteration.hpp>
#include <poisson/plan.hpp>
#include <poisson/solve.hpp>

namespace weft::poisson {

namespace kernels {

/// Between two nodes, bilinear interpolation is off by an eighth of the second difference. Returns
/// that, along the axes on which both neighbours of the node share a leaf with it.
struct InterpolationError {
  NodeArray<Row<8>> rows;
  NodeArray<Leaves> leaves;
  const Floats* u;

  WEFT_KERNEL double operator()(Index node) const {
    const auto along = [&](int dx, int dy) -> float {
      if (leaves[node].count(dx, dy) == 0 || leaves[node].count(-dx, -dy) == 0) return 0;
      const auto at = [&](int way) {
        return u[rows[node].neighbours[Row<8>::slot(way * dx, way * dy)]];
      };
      return (at(-1) + at(1) - u[node] * 2).largest() / 8;
    };
    return greater(along(1, 0), along(0, 1));
  }
};

WEFT_KERNEL inline void write_membrane(const Result& result, Index x, Index y,
                                       const Floats& membrane) {
  Rgb<double> u = result.guidance.paste(x, y);
  for_rgb([&](int c) { u[c] += membrane.value[c]; });
  result.write<false>(x, y, u);
}

/// Writes the nodes of level 0, but for those that WriteLeaves covers.
template <class Real>
struct WriteNode {
  NodeArray<Leaves> leaves;
  const Lanes<Real>* u;
  Result result;

  WEFT_KERNEL void operator()(Index x, Index y, Index number) const {
    const Index node = 1 + number;
    if constexpr (ListRightHandSide<Real>::is_membrane) {
      if (leaves[node].count(1, 1) > 0) write_membrane(result, x, y, u[node]);
    } else {
      result.write(x, y, {u[node].value[0], u[node].value[1], u[node].value[2]});
    }
  }
};

/// Interpolates the membrane over one row of pixels of a level's leaves.
template <bool is_plain>
struct WriteLeaves {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  LevelView own;
  const Floats* u;
  Result result;

  WEFT_KERNEL void operator()(Index lane, Index y, Index /*plane*/) const {
    const Index side = Index{1} << own.level;
    const Index j = y >> own.level;
    const float per_pixel = 1 / static_cast<float>(side);
    const float down = static_cast<float>(y - j * side) * per_pixel;
    NodeCursor above(own.nodes, own.first, j);
    NodeCursor below(own.nodes, own.first, j + 1);
    own.leaves.for_each_in_row(lane, j, [&](Index i, Index /*number*/) {
      const Floats* const top = u + above(i);
      const Floats* const bottom = u + below(i);
      const Floats left = top[0] + (bottom[0] - top[0]) * down;
      const Floats right = top[1] + (bottom[1] - top[1]) * down;
      write_row({i * side, (i + 1) * side}, y, left, (right - left) * per_pixel);
    });
  }

  WEFT_KERNEL void write_row(Interval columns, Index y, const Floats& first,
                             const Floats& slope) const {
    const auto membrane = [&](Index x) {
      return first + slope * static_cast<float>(x - columns.begin);
    };
    if constexpr (is_plain) {
      result.write_plain(columns, y, membrane);
    } else {
      WEFT_ROLLED
      for (Index x = columns.begin; x < columns.end; ++x) write_membrane(result, x, y, membrane(x));
    }
  }
};

}  // namespace kernels

/// With float for `Real`, the hierarchy has coarse leaves, and the unknown is the membrane.
template <Executor Ex, class Real>
class ListSolve final : public Solve {
 public:
  /// The arguments must outlive it. `sets` holds the region's unknowns and its pixels.
  ListSolve(Ex& ex, const Plan& plan, const Hierarchy& hierarchy, const DeviceSets& sets)
      : ex_(ex),
        hierarchy_(hierarchy),
        rows_(plan.decomposition.partition.rows()),
        system_(ex, hierarchy, plan.region, sets[1], plan.screening),
        iteration_(plan.region, plan.tolerance) {}

  void start(const Guidance& guidance, const Units& units) override {
    system_.start(guidance);
    iteration_.start(ex_, system_, units.level);
  }

  Progress step() override {
    Progress progress = iteration_.step(ex_, system_);
    if (progress.done) is_smooth_enough_ = interpolation_error() <= most_interpolation_error;
    return progress;
  }

  [[nodiscard]] bool converged() const override {
    return iteration_.converged() && is_smooth_enough_;
  }

  void write(const Result& result) override {
    for_each_pixel(ex_, level(0).nodes, rows_,
                   kernels::WriteNode<Real>{system_.storage().leaves, system_.solution(), result});
    if constexpr (is_membrane) {
      for (Index coarse = 1; coarse < hierarchy_.levels_with_leaves; ++coarse) {
        const LevelView own = level(coarse);
        Range range = own.leaves.range(own.leaves.rows, Index{2} << coarse);
        range.y = rows_ & Interval{range.y.begin << coarse, range.y.end << coarse};
        if (result.is_plain()) {
          for_each_with_large(ex_, range,
                              kernels::WriteLeaves<true>{own, system_.solution(), result});
        } else {
          for_each_with_large(ex_, range,
                              kernels::WriteLeaves<false>{own, system_.solution(), result});
        }
      }
    }
  }

 private:
  static constexpr bool is_membrane = kernels::ListRightHandSide<Real>::is_membrane;

  /// In grey levels.
  static constexpr double most_interpolation_error = 0.45;

  [[nodiscard]] LevelView level(Index number) const {
    return view_of(hierarchy_, system_.storage().sets, number);
  }

  double interpolation_error() {
    if constexpr (is_membrane) {
      const CycleStorage& storage = system_.storage();
      double* const largest = &system_.state()->measured;
      reduce_nodes(
          ex_, {hierarchy_.levels[1].first, hierarchy_.solution_nodes().end}, Max{},
          kernels::InterpolationError{storage.coarse_rows, storage.leaves, system_.solution()},
          Store{largest});
      return download_value(ex_, largest);
    } else {
      return 0;
    }
  }

  Ex& ex_;
  const Hierarchy& hierarchy_;
  Interval rows_;
  ListSystem<Ex, Real> system_;
  Iteration iteration_;
  bool is_smooth_enough_ = true;
};

}  // namespace weft::poisson
