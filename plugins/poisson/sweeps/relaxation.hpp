// The interface of the two methods that sweep: equ and grid.
#pragma once

#include <poisson/box/equation.hpp>

namespace weft::poisson {

/// 1 / (degree + screening), and 0 at a known pixel.
WEFT_KERNEL inline float relaxation_weight(float degree, double screening) {
  return degree > 0 ? static_cast<float>(1 / (degree + screening)) : 0;
}

/// The state of a sweeping method: one or two chains, each a copy of u in which the colours are
/// relaxed in turn,  u(p) <- (f(p) + sum u(q)) / degree(p),  from u = 0.
///
/// Relaxing one colour is a half-sweep. Red-black Gauss-Seidel is one chain. Jacobi is two, since
/// its reds after sweep k depend only on the blacks after sweep k - 1, these on the reds before
/// that, and so on. One chain starts with the blacks and one with the reds. So both orders run in
/// place, through the same kernel.
template <Executor Ex>
class Relaxation {
 public:
  Relaxation() = default;
  Relaxation(const Relaxation&) = delete;
  Relaxation& operator=(const Relaxation&) = delete;
  virtual ~Relaxation() = default;

  /// Does `half_sweeps` half-sweeps, starting with the colour `first`. The halo is relaxed too, and
  /// each half-sweep leaves one more of its outer rows out of date.
  virtual void relax(int chain, Colour first, Index half_sweeps) = 0;

  /// Starts to refresh the halo from the neighbouring ranks.
  virtual void start_exchange(Exchange<Ex>& halos, int chain, Colour colour) = 0;

  /// Writes one colour of a chain's u on the spans of this rank's rows.
  virtual void copy(int chain, Colour colour, Field<double> to) = 0;
};

}  // namespace weft::poisson
