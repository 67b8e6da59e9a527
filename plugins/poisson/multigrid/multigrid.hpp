// `--method multigrid`: conjugate gradients, preconditioned by a V-cycle, until the answer is
// exact.
#pragma once

#include <numerics/linear/conjugate_gradient.hpp>
#include <poisson/iterative_method.hpp>
#include <poisson/multigrid/reduced_system.hpp>

#include <cmath>
#include <utility>

namespace weft::poisson {

template <Executor Ex>
class Multigrid final : public IterativeMethod {
 public:
  /// It iterates until every pixel is within `tolerance` grey levels of the solution.
  Multigrid(const Domain<Ex>& domain, Equation equation, double tolerance = 1)
      : level_(equation.level),
        stopping_change_(tolerance / (domain.region().target_has_transparency
                                          ? safety_factor_with_transparency
                                          : safety_factor)),
        most_iterations_(domain.region().target_has_transparency
                             ? 20 * (domain.width() + domain.height()) + 200
                             : 200),
        system_(domain, std::move(equation)) {}

  Progress step() override {
    const auto [alpha, largest_direction] = cg_.iterate(system_);
    const double change = alpha * largest_direction;
    converged_ = change <= stopping_change_;
    if (!converged_ && cg_.iterations() >= most_iterations_) {
      throw Error(concat("multigrid has not converged after ", most_iterations_,
                         " iterations; simplify the mask, or the target's alpha under it"));
    }
    // Every iteration gains about the same number of digits.
    largest_change_ = greater(largest_change_, change);
    const double fraction = converged_ ? 1
                                       : std::log(largest_change_ / change) /
                                             std::log(largest_change_ / stopping_change_);
    return {converged_,
            fraction,
            {{"iterations", static_cast<double>(cg_.iterations())}, {"change", change * level_}}};
  }

  [[nodiscard]] bool converged() const override { return converged_; }
  CheckerField<double> solution() override { return system_.solution(); }

 private:
  /// The last change must be this many times smaller than the tolerance. The error left by an
  /// iteration is usually a tenth of its change. But where a whole image has a single known pixel,
  /// the cycle underestimates the smoothest error by a factor that grows as the logarithm of the
  /// image's size: about 4 at a megapixel.
  static constexpr double safety_factor = 16;

  /// Interpolation reaches across a thin line of transparent pixels, so the cycle does not see an
  /// error that jumps there. Conjugate gradients remove it slowly, and may stagnate for a while.
  static constexpr double safety_factor_with_transparency = 1 << 16;

  double level_;
  double stopping_change_;
  Index most_iterations_;
  double largest_change_ = 0;
  bool converged_ = false;
  ReducedSystem<Ex> system_;
  linear::ConjugateGradient<ReducedSystem<Ex>> cg_;
};

}  // namespace weft::poisson
