// What the two methods that sweep have in common.
#pragma once

#include <poisson/problem/equation.hpp>

namespace weft::poisson {

/// 1 / degree, and 0 at a known pixel.
WEFT_KERNEL inline float relaxation_weight(float degree) { return degree > 0 ? 1 / degree : 0; }

/// The state of a sweeping method: one or two chains, each a copy of u in which the colours are
/// relaxed in turn,  u(p) <- (f(p) + sum u(q)) / degree(p),  from u = 0.
///
/// Red-black Gauss-Seidel is one such chain. Jacobi is two, since its reds after sweep k depend
/// only on the blacks after sweep k - 1, these on the reds before that, and so on. One chain starts
/// with the blacks and one with the reds. So both orders run in place, through the same kernel.
class Relaxation {
 public:
  Relaxation() = default;
  Relaxation(const Relaxation&) = delete;
  Relaxation& operator=(const Relaxation&) = delete;
  virtual ~Relaxation() = default;

  /// Relaxes `first`, then the other colour, and so on, `turns` times in all. The halo is relaxed
  /// too, and goes stale from the outside by one row with each turn.
  virtual void relax(int chain, Colour first, Index turns) = 0;

  /// Refreshes the halo from the neighbouring ranks.
  virtual void exchange(int chain, Colour colour) = 0;

  /// Writes the spans of our rows.
  virtual void copy(int chain, Colour colour, Field<double> to) = 0;
};

}  // namespace weft::poisson
