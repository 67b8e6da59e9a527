// The V-cycle on lists. It smooths each level only where that has nodes, as the local smoothing of
// Janssen and Kanschat (2011) does.
//
// A residual has a part on each level that has leaves. A level's right-hand side is its own part,
// plus what is restricted from the finer level.
#pragma once

#include <numerics/linear/v_cycle.hpp>
#include <poisson/lists/nodes.hpp>
#include <poisson/multigrid/galerkin.hpp>

#include <span>
#include <utility>
#include <vector>

namespace weft::poisson {

namespace kernels {

using Floats = Lanes<float>;

/// result = b - A e, or for a sweep, e + w (b - A e). It moves 88 bytes on level 0, and 120 on the
/// others.
template <int count, bool is_sweep>
struct ListResidual {
  NodeArray<Row<count>> rows;
  const Floats *b, *e;
  Floats* result;

  WEFT_KERNEL void operator()(Index node) const {
    const Row<count>& row = rows[node];
    const Floats own = e[node];
    Floats residual = b[node] - own * row.diagonal;
    WEFT_UNROLL
    for (int slot = 0; slot < count; slot += 2) {
      residual = residual - (e[row.neighbours[slot]] * row.couplings[slot] +
                             e[row.neighbours[slot + 1]] * row.couplings[slot + 1]);
    }
    result[node] = is_sweep ? own + residual * row.weight : residual;
  }
};

/// b = its own part + P' residual,  e = w b.
struct RestrictList {
  NodeArray<Row<8>> rows;
  NodeArray<Children> children;
  const Floats* residual;
  Floats *b, *e;
  bool has_own_part;

  WEFT_KERNEL void operator()(Index node) const {
    const auto at = [&](int child) { return residual[children[node][child]]; };
    Floats sum = at(4) + ((at(1) + at(3)) + (at(5) + at(7))) * 0.5F +
                 ((at(0) + at(2)) + (at(6) + at(8))) * 0.25F;
    if (has_own_part) sum = sum + b[node];
    b[node] = sum;
    e[node] = sum * rows[node].weight;
  }
};

/// e += P coarse
struct ProlongList {
  NodeArray<Parents> parents;
  const Floats* coarse;
  Floats* e;

  WEFT_KERNEL void operator()(Index node) const {
    const auto at = [&](int parent) { return coarse[parents[node][parent]]; };
    e[node] = e[node] + ((at(0) + at(1)) + (at(2) + at(3))) * 0.25F;
  }
};

}  // namespace kernels

/// One level of linear::v_cycle. It begins with b, and with the first sweep e = w b. Each level
/// takes an odd number of further sweeps, so that its result ends up in z.
template <Executor Ex>
class ListLevel {
 public:
  ListLevel(Ex& ex, const Hierarchy& hierarchy, const CycleStorage& storage, Index level)
      : ex_(&ex),
        storage_(&storage),
        nodes_(hierarchy.levels[level].numbers()),
        is_finest_(level == 0),
        has_own_part_(level < hierarchy.levels_with_leaves),
        sweeps_(level < 2 ? 1 : 2) {}

  static void cycle(Ex& ex, std::span<ListLevel> levels) {
    using namespace kernels;
    in_one_block<OnNodes<RestrictList>, OnNodes<ListResidual<8, true>>,
                 OnNodes<ListResidual<8, false>>, OnNodes<ProlongList>>(
        ex, [&] { linear::v_cycle(levels); });
  }

  void descend(const ListLevel& next) {
    smooth(sweeps_ - 1);
    apply<false>();
    for_each_node(*ex_, next.nodes_,
                  kernels::RestrictList{storage_->coarse_rows, storage_->children, other_,
                                        storage_->b.data(), next.current_, next.has_own_part_});
  }

  void ascend(const ListLevel& /*next*/) {
    for_each_node(*ex_, nodes_,
                  kernels::ProlongList{storage_->parents, storage_->z.data(), current_});
    smooth(sweeps_);
    std::swap(current_, other_);
  }

  /// The coarsest level is at most a few nodes wide.
  void solve() {
    smooth(5);
    std::swap(current_, other_);
  }

 private:
  template <bool is_sweep>
  void apply() {
    const kernels::Floats* const b = storage_->b.data();
    if (is_finest_) {
      for_each_node(*ex_, nodes_,
                    kernels::ListResidual<4, is_sweep>{storage_->fine_rows, b, current_, other_});
    } else {
      for_each_node(*ex_, nodes_,
                    kernels::ListResidual<8, is_sweep>{storage_->coarse_rows, b, current_, other_});
    }
  }

  void smooth(int sweeps) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      apply<true>();
      std::swap(current_, other_);
    }
  }

  Ex* ex_;
  const CycleStorage* storage_;
  Interval nodes_;
  bool is_finest_, has_own_part_;
  int sweeps_;
  kernels::Floats* current_ = storage_->e.data();
  kernels::Floats* other_ = storage_->z.data();
};

}  // namespace weft::poisson
