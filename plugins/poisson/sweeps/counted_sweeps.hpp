// `equ` and `grid` with -n: does that many sweeps, and then measures their error.
#pragma once

#include <poisson/box/solution.hpp>
#include <poisson/multigrid/multigrid.hpp>
#include <poisson/sweeps/sweeper.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace weft::poisson {

template <Executor Ex>
class CountedSweeps final : public IterativeMethod {
 public:
  CountedSweeps(const Domain<Ex>& domain, Equation equation, const Arguments& arguments,
                const Context& context)
      : domain_(domain),
        context_(context),
        equation_(std::move(equation)),
        level_(equation_.units.level),
        visible_error_(equation_.units.white / 255),
        wanted_(arguments.iterations.value_or(0)),
        residual_interval_(arguments.residual_interval > 0 ? arguments.residual_interval : wanted_),
        until_(arguments.until ? arguments.until.data<Index>() : nullptr),
        warns_(arguments.frame().value_or(0) == 0),
        u_(domain.allocate_solution()),
        sweeper_(std::make_unique<Sweeper<Ex>>(domain, equation_, arguments)) {}

  Progress step() override {
    if (sweeper_ && (done_ < wanted_ || residuals_.empty())) {
      sweep();
    } else {
      measure_error();
    }
    Progress progress{
        error_.has_value(),
        static_cast<double>(done_ + (error_ ? 1 : 0)) / static_cast<double>(wanted_ + 1),
        {{"iterations", static_cast<double>(done_)}}};
    progress.metrics.insert(progress.metrics.end(), residuals_.begin(), residuals_.end());
    if (error_)
      progress.metrics.push_back({.name = "error", .value = *error_ * level_, .is_live = true});
    return progress;
  }

  [[nodiscard]] bool converged() const override { return error_ && *error_ <= visible_error_; }

  CheckerField<double> solution() override {
    if (sweeper_) sweeper_->copy_to(u_);
    return u_;
  }

 private:
  /// Does the sweeps of one step, and stops early where a residual is due.
  void sweep() {
    Index due = wanted_ == 0 ? 0 : lesser(round_up(done_ + 1, residual_interval_), wanted_);
    if (until_ != nullptr) due = std::clamp(*until_, done_, due);
    done_ += sweeper_->sweep(due - done_);
    residuals_.clear();
    if (done_ < due) return;
    sweeper_->copy_to(u_);
    residuals_ = measure_residuals(domain_, equation_, u_);
  }

  /// A small residual can hide a large, smooth error. So the error is measured against multigrid,
  /// which costs about a hundred sweeps and reuses the sweeper's memory.
  void measure_error() {
    if (sweeper_) {
      sweeper_.reset();
      reference_ =
          std::make_unique<Multigrid<Ex>>(domain_, std::move(equation_), 4 * visible_error_);
    }
    if (!reference_->step().done) return;
    error_ = distance(domain_, u_, reference_->solution());
    if (!converged() && warns_) {
      context_.warn(
          concat("not converged: after ", done_, " sweeps some pixels are about ",
                 std::lround(*error_ / visible_error_),
                 "/255 from the solution, which `weft poisson` reaches when -n is left out"));
    }
  }

  const Domain<Ex>& domain_;
  const Context& context_;
  Equation equation_;
  double level_;
  double visible_error_;  // 1/255 of white, in this picture's grey levels.
  Index wanted_, residual_interval_;
  const Index* until_;  // Null, or the host's own choice of the next sweep to stop at.
  bool warns_;          // In a clip, every frame would.
  Index done_ = 0;
  Checkerboard<double> u_;
  std::unique_ptr<Sweeper<Ex>> sweeper_;
  std::unique_ptr<Multigrid<Ex>> reference_;
  std::vector<Metric> residuals_;
  std::optional<double> error_;
};

}  // namespace weft::poisson
