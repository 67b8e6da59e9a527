// `--method multigrid` over a box: conjugate gradients, preconditioned by a V-cycle, until the
// answer is exact.
#pragma once

#include <poisson/box/iterative_method.hpp>
#include <poisson/multigrid/iteration.hpp>
#include <poisson/multigrid/reduced_system.hpp>

#include <utility>

namespace weft::poisson {

template <Executor Ex>
class Multigrid final : public IterativeMethod {
 public:
  /// `tolerance` is as in Iteration.
  Multigrid(const Domain<Ex>& domain, Equation equation, double tolerance)
      : ex_(domain.executor()),
        level_(equation.units.level),
        system_(domain, std::move(equation)),
        iteration_(domain.region(), tolerance) {
    iteration_.start(ex_, system_, level_);
  }

  /// After it has converged, for an equation with the same matrix.
  void restart(Equation equation) {
    level_ = equation.units.level;
    system_.restart(std::move(equation.f));
    iteration_.start(ex_, system_, level_);
  }

  Progress step() override { return iteration_.step(ex_, system_); }
  [[nodiscard]] bool converged() const override { return iteration_.converged(); }
  CheckerField<double> solution() override { return system_.solution(); }

 private:
  Ex& ex_;
  double level_;
  ReducedSystem<Ex> system_;
  Iteration iteration_;
};

}  // namespace weft::poisson
