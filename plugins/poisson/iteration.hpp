// What the three methods have in common.
#pragma once

#include <weft/operation.hpp>

#include <poisson/problem/checkerboard.hpp>

namespace weft::poisson {

/// A method at work on an Equation.
class Iteration {
 public:
  Iteration() = default;
  Iteration(const Iteration&) = delete;
  Iteration& operator=(const Iteration&) = delete;
  virtual ~Iteration() = default;

  virtual Progress step() = 0;
  [[nodiscard]] virtual bool converged() const = 0;

  /// u so far, on the spans of our rows. Valid until the next step.
  virtual CheckerField<double> solution() = 0;
};

}  // namespace weft::poisson
