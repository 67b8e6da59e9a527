// `equ` and `grid` with no -n: sweeps until every pixel is at the solution.
//
// A small residual can hide a large, smooth error, so the sweeps stop when they are close to
// multigrid's solution. Sweeps in single precision stall once their change is lost in rounding,
// which at 16 bits is several grey levels too early. So they go in rounds, as in iterative
// refinement: each round's result is added to u in double precision, and the next round starts from
// zero on the residual.
#pragma once

#include <poisson/box/solution.hpp>
#include <poisson/multigrid/multigrid.hpp>
#include <poisson/sweeps/sweeper.hpp>

#include <cmath>
#include <functional>
#include <memory>
#include <utility>

namespace weft::poisson {

namespace kernels {

/// u += change, and f becomes the residual that the change leaves.
struct AddRound {
  Residual of_change;
  Field<double> u;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    u(i, y, c) += of_change.u(i, y, c);
    of_change.f(i, y, c) = of_change.at(i, y, c);
  }
};

}  // namespace kernels

template <Executor Ex>
class ConvergingSweeps final : public IterativeMethod {
 public:
  /// assemble() gives the same equation again.
  ConvergingSweeps(const Domain<Ex>& domain, Equation equation,
                   const std::function<Equation()>& assemble, const Arguments& arguments)
      : domain_(domain),
        arguments_(arguments),
        equation_(std::move(equation)),
        u_(domain.allocate_solution()),
        reference_(std::make_unique<Multigrid<Ex>>(domain, assemble(), tolerance)) {
    u_.zero(domain.executor());
  }

  Progress step() override {
    residuals_.clear();
    if (reference_) {
      find_exact();
    } else {
      sweep();
    }
    // Every sweep gains about the same number of digits.
    double fraction = converged_ ? 1 : 0;
    if (!converged_ && error_ < first_error_) {
      fraction = std::log(first_error_ / error_) / std::log(first_error_ / tolerance);
    }
    Progress progress{converged_, fraction, {{"iterations", static_cast<double>(done_)}}};
    progress.metrics.insert(progress.metrics.end(), residuals_.begin(), residuals_.end());
    if (converged_)
      progress.metrics.push_back(
          {.name = "error", .value = error_ * equation_.units.level, .is_live = true});
    return progress;
  }

  [[nodiscard]] bool converged() const override { return converged_; }

  /// The solution after the last whole round.
  CheckerField<double> solution() override { return u_; }

 private:
  /// In grey levels. It bounds multigrid's error, and the sweeps' distance from multigrid.
  static constexpr double tolerance = 0.25;

  void find_exact() {
    if (!reference_->step().done) return;
    exact_ = domain_.allocate_solution();
    copy_solution(domain_, reference_->solution(), exact_);
    reference_.reset();
    change_ = domain_.allocate_solution();
    first_error_ = error_ = distance(domain_, u_, exact_);
    begin_round();
  }

  /// A round is long enough to pay for its setup, and adds at most an eighth to the sweeps so far.
  void begin_round() {
    sweeper_ = std::make_unique<Sweeper<Ex>>(domain_, equation_, arguments_);
    round_end_ = done_ + round_up(done_ / 8 + 1, 64);
  }

  void sweep() {
    const Index interval = arguments_.residual_interval;
    const Index due = interval > 0 ? round_up(done_ + 1, interval) : -1;
    done_ += sweeper_->sweep((due > 0 ? lesser(due, round_end_) : round_end_) - done_);
    if (done_ != due && done_ != round_end_) return;
    sweeper_->copy_to(change_);
    residuals_ = measure_residuals(domain_, equation_, change_);
    if (done_ == round_end_) end_round();
  }

  /// Needs the halo of `change_`, which measure_residuals() has exchanged.
  void end_round() {
    sweeper_.reset();
    for (const Colour colour : both_colours) {
      domain_.for_each(domain_.spans(),
                       kernels::AddRound{residual_of(equation_, change_, colour), u_[colour]});
      domain_.exchange(equation_.f[colour], domain_.halo() - 1);
    }
    error_ = distance(domain_, u_, exact_);
    converged_ = error_ <= tolerance;
    if (converged_) return;

    // The slowest opaque case, with one known pixel, needs a fifth of this limit.
    const Index sides = domain_.region().width + domain_.region().height;
    if (done_ > 1000 * sides * sides) {
      throw Error(concat("the sweeps have not converged after ", done_,
                         " of them; use --method multigrid"));
    }
    begin_round();
  }

  const Domain<Ex>& domain_;
  const Arguments& arguments_;
  Equation equation_;  // Its f is the residual of u.
  Checkerboard<double> u_, change_, exact_;
  std::unique_ptr<Multigrid<Ex>> reference_;
  std::unique_ptr<Sweeper<Ex>> sweeper_;
  Index done_ = 0, round_end_ = 0;
  double first_error_ = 0, error_ = 0;
  bool converged_ = false;
  std::vector<Metric> residuals_;
};

}  // namespace weft::poisson
