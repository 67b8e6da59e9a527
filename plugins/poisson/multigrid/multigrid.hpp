// `--method multigrid`: conjugate gradients, preconditioned by a V-cycle, until the answer is
// exact.
#pragma once

#include <numerics/linear/conjugate_gradient.hpp>
#include <poisson/iterative_method.hpp>
#include <poisson/multigrid/reduced_system.hpp>

#include <cmath>
#include <limits>
#include <utility>

namespace weft::poisson {

template <Executor Ex>
class Multigrid final : public IterativeMethod {
 public:
  /// It iterates until every pixel is within `tolerance` grey levels of the solution.
  Multigrid(const Domain<Ex>& domain, Equation equation, double tolerance = 1)
      : ex_(domain.executor()), level_(equation.level), system_(domain, std::move(equation)) {
    const linear::Start start{system_.state(), stopping_for(domain, tolerance)};
    finish_with(ex_, start, std::numeric_limits<double>::max());
  }

  Progress step() override {
    const Index ahead = state_.iterations == 0 ? usual_iterations : state_.next_batch_size();
    linear::iterate(ex_, system_, system_.state(), runs_ahead(ex_) ? ahead : 1);
    state_ = linear::read_state(ex_, system_.state());
    if (state_.status == linear::CgState::out_of_iterations) {
      throw Error(concat("multigrid has not converged after ", state_.iterations,
                         " iterations; simplify the mask, or the target's alpha under it"));
    }
    // Every iteration gains about the same number of digits.
    const double change = state_.norm;
    const double fraction = converged() ? 1
                                        : std::log(state_.largest_norm / change) /
                                              std::log(state_.largest_norm / state_.wanted_norm);
    return {converged(),
            fraction,
            {{"iterations", static_cast<double>(state_.iterations)}, {"change", change * level_}}};
  }

  [[nodiscard]] bool converged() const override { return state_.has_converged(); }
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

  /// Enough for most masks at 8 bits. A GPU gets so many in its first step.
  static constexpr Index usual_iterations = 7;

  /// The norm is the largest change of a pixel in an iteration.
  static linear::Stopping stopping_for(const Domain<Ex>& domain, double tolerance) {
    if (!domain.region().target_has_transparency)
      return {.absolute = tolerance / safety_factor, .max_iterations = 200};
    return {.absolute = tolerance / safety_factor_with_transparency,
            .max_iterations = static_cast<int>(20 * (domain.width() + domain.height()) + 200)};
  }

  Ex& ex_;
  double level_;
  ReducedSystem<Ex> system_;
  linear::CgState state_;  // The host's copy, as of the last step.
};

}  // namespace weft::poisson
