// The equation on lists, as conjugate gradients see it.
//
// u, p and z hold a function's value at the nodes of every level that has leaves. r and A p hold
// each leaf's share at its corners. So the sum over all nodes of r z is the true inner product,
// although the levels overlap along their interfaces.
//
// `Real` is double where every pixel is a node, since an error in r is amplified in u by about the
// mask's width. Coarse leaves serve only 8-bit pictures, for which float is enough.
#pragma once

#include <poisson/lists/assembly.hpp>
#include <poisson/lists/cycle.hpp>
#include <poisson/problem/guidance.hpp>

#include <type_traits>

namespace weft::poisson {

namespace kernels {

/// f, or with `is_membrane` the right-hand side for u less the plain paste. That is zero but beside
/// the known pixels, and where the last frame pulls.
template <class Real>
struct ListRightHandSide {
  static constexpr bool is_membrane = std::is_same_v<Real, float>;

  Guidance guidance;
  Index first;
  NodeArray<Row<4>> rows;
  NodeArray<Leaves> leaves;
  Lanes<Real>* r;

  WEFT_KERNEL void operator()(Index x, Index y, Index number) const {
    const Index node = first + number;
    const Rgb<double> f = is_membrane ? of_membrane(x, y, node) : of_pixel(x, y, number);
    r[node] = Lanes<Real>::of([&](int c) { return c < guidance.channels ? f[c % 3] : 0; });
  }

  [[nodiscard]] WEFT_KERNEL Rgb<double> of_pixel(Index x, Index y, Index number) const {
    if (guidance.field != nullptr) return guidance.given(number);
    Rgb<double> f = guidance.sum_of_edges(x, y, [](int, int) { return true; });
    if (guidance.colour_screening + guidance.steady_screening == 0) return f;
    const Rgb<double> anchor = guidance.anchor(x, y);
    for_rgb([&](int c) { f[c] += anchor[c]; });
    return f;
  }

  [[nodiscard]] WEFT_KERNEL Rgb<double> of_membrane(Index x, Index y, Index node) const {
    const Leaves own = leaves[node];
    Rgb<double> f = guidance.steadying(x << own.level, y << own.level);
    for_rgb([&](int c) { f[c] *= own.area(); });
    if (own.level > 0 || own.corners != Leaves::all_four) return f;
    const auto is_absent = [&](int dx, int dy) {
      return rows[node].neighbours[Row<4>::slot(dx, dy)] == 0;
    };
    const int known = int{is_absent(0, -1)} + int{is_absent(-1, 0)} + int{is_absent(1, 0)} +
                      int{is_absent(0, 1)} - own.free_sides;
    if (known == 0) return f;
    const Rgb<double> edges = guidance.sum_of_edges(x, y, is_absent);
    const Rgb<double> pasted = guidance.paste(x, y);
    for_rgb([&](int c) { f[c] += edges[c] - known * pasted[c]; });
    return f;
  }
};

/// The share of the leaves round a node in A p.
template <class Real>
struct LeafProduct {
  Index first_coarse;
  NodeArray<Row<4>> fine_rows;
  NodeArray<Row<8>> coarse_rows;
  NodeArray<Leaves> leaves;
  double screening;
  const Floats* p;

  WEFT_KERNEL Lanes<Real> operator()(Index node) const {
    const Leaves own = leaves[node];
    const Lanes<Real> centre = p[node];
    Lanes<Real> sum = centre * static_cast<Real>(screening * own.area());
    if (std::is_same_v<Real, double> || node < first_coarse) {
      const Row<4>& row = fine_rows[node];
      sum = sum + centre * static_cast<Real>(own.count(0, 0) - own.free_sides);
      WEFT_UNROLL
      for (int slot = 0; slot < 4; ++slot)
        sum = sum + Lanes<Real>(p[row.neighbours[slot]]) * row.couplings[slot];
      return sum;
    }
    const auto add_leaves = [&](const Leaves& cells) {
      for_3x3([&](int dx, int dy) {
        const int slot = Row<8>::slot(dx, dy);
        if (slot >= 0)
          sum = sum + (centre - p[coarse_rows[node].neighbours[slot]]) * cells.conductance(dx, dy);
      });
    };
    if (own.corners == Leaves::all_four) {
      add_leaves({Leaves::all_four, own.level, 0});  // The compiler knows the counts.
    } else if (own.corners != 0) {
      add_leaves(own);
    }
    return sum;
  }
};

/// q = A p.  Returns p q.
template <class Real>
struct ApplyOperator {
  LeafProduct<Real> product;
  Lanes<Real>* q;

  WEFT_KERNEL double operator()(Index node) const {
    const Lanes<Real> own = product(node);
    q[node] = own;
    return own.dot(product.p[node]);
  }
};

/// u += alpha p,  r -= alpha q.  Then it begins the next cycle, with b = r and on level 0 e = w b.
/// Returns |alpha p| at the corners of leaves.
template <class Real>
struct AdvanceList {
  Index first_coarse;
  NodeArray<Row<4>> rows;
  NodeArray<Leaves> leaves;
  const double* alpha;
  const Floats* p;
  const Lanes<Real>* q;
  Lanes<Real>*u, *r;
  Floats *b, *e;

  WEFT_KERNEL double operator()(Index node) const {
    const auto length = static_cast<Real>(*alpha);
    const Lanes<Real> change = Lanes<Real>(p[node]) * length;
    const Lanes<Real> residual = r[node] - q[node] * length;
    u[node] = u[node] + change;
    r[node] = residual;
    b[node] = residual;
    if (node < first_coarse) e[node] = Floats(residual) * rows[node].weight;
    return leaves[node].corners != 0 ? change.largest() : 0;
  }
};

template <class Real>
struct InnerProduct {
  const Lanes<Real>* r;
  const Floats* z;

  WEFT_KERNEL double operator()(Index node) const { return r[node].dot(z[node]); }
};

/// p = z + beta p
struct UpdateListDirection {
  const double* beta;
  const Floats* z;
  Floats* p;

  WEFT_KERNEL void operator()(Index node) const {
    p[node] = z[node] + p[node] * static_cast<float>(*beta);
  }
};

/// p = u,  u = 0
template <class Real>
struct MoveToDirection {
  Lanes<Real>* u;
  Floats* p;

  WEFT_KERNEL void operator()(Index node) const {
    p[node] = u[node];
    u[node] = {};
  }
};

/// The leaves' shares cancel along an interface, so rounding can leave r z below zero once u is
/// exact.
struct SetBetaFromShares {
  linear::SetBeta finish;

  WEFT_KERNEL void operator()(double rho) const { finish(rho < 0 ? 0 : rho); }
};

/// Begins a step of length 1, whose reductions the state then ignores.
struct PauseWithUnitStep {
  linear::CgState* state;

  WEFT_KERNEL void operator()(double /*total*/) const {
    *state = {.status = linear::CgState::converged, .alpha = 1};
  }
};

}  // namespace kernels

template <Executor Ex, class Real>
class ListSystem {
 public:
  /// The arguments must outlive it. `pixels` are the region's.
  ListSystem(Ex& ex, const Hierarchy& hierarchy, const Region& region, const PixelSetView& pixels,
             double screening)
      : ex_(ex),
        hierarchy_(hierarchy),
        nodes_(hierarchy.solution_nodes()),
        screening_(screening),
        cycle_(ex.arena(), hierarchy, Ex::shares_host_memory),
        vectors_(ex.arena(), nodes_.end) {
    assemble_levels(ex, hierarchy, cycle_, region, pixels, static_cast<float>(screening));
    for (auto* absent : {cycle_.e.data(), cycle_.z.data(), vectors_.p.data()})
      ex.zero(absent, sizeof *absent);
    ex.zero(vectors_.u.data(), vectors_.u.bytes());
    for (Index level = 0; level < std::ssize(hierarchy.levels); ++level)
      levels_.emplace_back(ex, hierarchy, cycle_, level);
  }

  [[nodiscard]] linear::CgState* state() const { return vectors_.state.data(); }
  [[nodiscard]] const CycleStorage& storage() const { return cycle_; }
  [[nodiscard]] const Lanes<Real>* solution() const { return vectors_.u.data(); }

  /// Takes a right-hand side, and keeps u as the first guess: a step of length 1 along u.
  void start(const Guidance& guidance) {
    ex_.zero(vectors_.r.data(), vectors_.r.bytes());
    const Index levels = guidance.steady_screening > 0 ? hierarchy_.levels_with_leaves : 1;
    for (Index level = 0; level < levels; ++level) {
      const LevelView own = view_of(hierarchy_, cycle_.sets, level);
      for_each_pixel(ex_, own.nodes, own.nodes.rows,
                     kernels::ListRightHandSide<Real>{guidance, own.first, cycle_.fine_rows,
                                                      cycle_.leaves, vectors_.r.data()});
    }
    for_each_node(ex_, nodes_,
                  kernels::MoveToDirection<Real>{vectors_.u.data(), vectors_.p.data()});
    finish_with(ex_, kernels::PauseWithUnitStep{state()}, 0);
    apply_operator({state()});
    advance(&state()->alpha, {state()});
  }

  // The next three functions are the steps of conjugate gradients.

  void precondition(linear::SetBeta finish) {
    ListLevel<Ex>::cycle(ex_, levels_);
    reduce_nodes(ex_, nodes_, Sum{},
                 kernels::InnerProduct<Real>{vectors_.r.data(), cycle_.z.data()},
                 kernels::SetBetaFromShares{finish});
  }

  void update_direction(const double* beta, linear::SetAlpha finish) {
    for_each_node(ex_, nodes_,
                  kernels::UpdateListDirection{beta, cycle_.z.data(), vectors_.p.data()});
    apply_operator(finish);
  }

  void advance(const double* alpha, linear::EndIteration finish) {
    reduce_nodes(ex_, nodes_, Max{},
                 kernels::AdvanceList<Real>{first_coarse(), cycle_.fine_rows, cycle_.leaves, alpha,
                                            vectors_.p.data(), vectors_.q.data(), vectors_.u.data(),
                                            vectors_.r.data(), cycle_.b.data(), cycle_.e.data()},
                 finish);
  }

 private:
  [[nodiscard]] Index first_coarse() const { return hierarchy_.levels[0].numbers().end; }

  void apply_operator(linear::SetAlpha finish) {
    const kernels::LeafProduct<Real> product{first_coarse(), cycle_.fine_rows, cycle_.coarse_rows,
                                             cycle_.leaves,  screening_,       vectors_.p.data()};
    reduce_nodes(ex_, nodes_, Sum{}, kernels::ApplyOperator<Real>{product, vectors_.q.data()},
                 finish);
  }

  Ex& ex_;
  const Hierarchy& hierarchy_;
  Interval nodes_;
  double screening_;
  CycleStorage cycle_;
  VectorStorage<Real> vectors_;
  std::vector<ListLevel<Ex>> levels_;
};

}  // namespace weft::poisson
