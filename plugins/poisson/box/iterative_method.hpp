// The interface of the three methods: multigrid, equ and grid.
#pragma once

#include <weft/operation.hpp>

#include <poisson/box/checkerboard.hpp>

namespace weft::poisson {

/// One method, while it solves one Equation.
class IterativeMethod {
 public:
  IterativeMethod() = default;
  IterativeMethod(const IterativeMethod&) = delete;
  IterativeMethod& operator=(const IterativeMethod&) = delete;
  virtual ~IterativeMethod() = default;

  virtual Progress step() = 0;
  [[nodiscard]] virtual bool converged() const = 0;

  /// The current u, on the spans of this rank's rows. It is valid until the next step.
  virtual CheckerField<double> solution() = 0;
};

}  // namespace weft::poisson
