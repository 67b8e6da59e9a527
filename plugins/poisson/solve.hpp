// The interface of the two ways to store and solve a problem: over its box, or in lists of nodes.
#pragma once

#include <weft/operation.hpp>

#include <poisson/problem/result.hpp>

namespace weft::poisson {

class Solve {
 public:
  Solve() = default;
  Solve(const Solve&) = delete;
  Solve& operator=(const Solve&) = delete;
  virtual ~Solve() = default;

  /// A further call takes another right-hand side for the same matrix. Multigrid then keeps its
  /// levels, and starts from its last solution.
  virtual void start(const Guidance& guidance, const Units& units) = 0;

  virtual Progress step() = 0;

  /// False after the last step if the solution is not within one level.
  [[nodiscard]] virtual bool converged() const = 0;

  /// Calls result.write() on the unknowns in this rank's rows.
  virtual void write(const Result& result) = 0;
};

}  // namespace weft::poisson
