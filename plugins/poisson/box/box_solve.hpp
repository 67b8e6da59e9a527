// Solves a problem in arrays that cover its box, which ranks share by rows.
#pragma once

#include <poisson/box/solution.hpp>
#include <poisson/multigrid/multigrid.hpp>
#include <poisson/plan.hpp>
#include <poisson/solve.hpp>
#include <poisson/sweeps/converging_sweeps.hpp>
#include <poisson/sweeps/counted_sweeps.hpp>

#include <memory>

namespace weft::poisson {

template <Executor Ex>
class BoxSolve final : public Solve {
 public:
  /// The arguments must outlive it.
  BoxSolve(Ex& ex, const Plan& plan, const DeviceSets& sets, const Arguments& arguments,
           const Context& context)
      : domain_(ex, plan.region, sets, plan.decomposition),
        arguments_(arguments),
        context_(context),
        tolerance_(plan.tolerance) {}

  void start(const Guidance& guidance, const Units& units) override {
    const auto assemble = [&] { return assemble_equation(domain_, guidance, units); };
    if (multigrid_ != nullptr) return multigrid_->restart(assemble());
    method_.reset();
    Equation equation = assemble();
    if (arguments_.method == Method::multigrid) {
      auto multigrid = std::make_unique<Multigrid<Ex>>(domain_, std::move(equation), tolerance_);
      multigrid_ = multigrid.get();
      method_ = std::move(multigrid);
    } else if (arguments_.iterations) {
      method_ =
          std::make_unique<CountedSweeps<Ex>>(domain_, std::move(equation), arguments_, context_);
    } else {
      method_ = std::make_unique<ConvergingSweeps<Ex>>(domain_, std::move(equation), assemble,
                                                       arguments_);
    }
  }

  Progress step() override { return method_->step(); }
  [[nodiscard]] bool converged() const override { return method_->converged(); }

  void write(const Result& result) override {
    write_solution(domain_, method_->solution(), result);
  }

 private:
  Domain<Ex> domain_;
  const Arguments& arguments_;
  const Context& context_;
  double tolerance_;
  std::unique_ptr<IterativeMethod> method_;
  Multigrid<Ex>* multigrid_ = nullptr;  // The method, if it is that one.
};

}  // namespace weft::poisson
