// Runs conjugate gradients on a system of either storage, and decides when they have converged.
#pragma once

#include <weft/operation.hpp>

#include <numerics/linear/conjugate_gradient.hpp>
#include <poisson/problem/region.hpp>

#include <cmath>
#include <limits>

namespace weft::poisson {

class Iteration {
 public:
  /// It iterates until every pixel is within `tolerance` grey levels of the solution.
  Iteration(const Region& region, double tolerance) : stopping_(stopping_for(region, tolerance)) {}

  /// `level` is a grey level in the target's units.
  template <Executor Ex, class System>
  void start(Ex& ex, System& system, double level) {
    level_ = level;
    // A frame of a clip mostly needs as many iterations as the one before.
    first_batch_ = state_.has_converged() ? state_.iterations + 1 : usual_iterations;
    state_ = {};
    finish_with(ex, linear::Start{system.state(), stopping_}, std::numeric_limits<double>::max());
  }

  template <Executor Ex, class System>
  Progress step(Ex& ex, System& system) {
    const Index ahead = state_.iterations == 0 ? first_batch_ : state_.next_batch_size();
    linear::iterate(ex, system, system.state(), runs_ahead(ex) ? ahead : 1);
    state_ = linear::read_state(ex, system.state());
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

  [[nodiscard]] bool converged() const { return state_.has_converged(); }

 private:
  /// The last change must be this many times smaller than the tolerance. The error left by an
  /// iteration is usually a tenth of its change. But where a whole image has a single known pixel,
  /// the cycle underestimates the smoothest error by a factor that grows as the logarithm of the
  /// image's size: about 4 at a megapixel.
  static constexpr double safety_factor = 16;

  /// Interpolation reaches across a thin line of transparent pixels, so the cycle does not see an
  /// error that jumps there. Conjugate gradients remove it slowly, and may stagnate for a while.
  static constexpr double safety_factor_with_cuts = 1 << 16;

  /// Enough for most masks at 8 bits. A GPU gets so many in its first step.
  static constexpr Index usual_iterations = 7;

  /// The norm is the largest change of a pixel in an iteration.
  static linear::Stopping stopping_for(const Region& region, double tolerance) {
    if (!region.has_cuts) return {.absolute = tolerance / safety_factor, .max_iterations = 200};
    return {.absolute = tolerance / safety_factor_with_cuts,
            .max_iterations = static_cast<int>(20 * (region.width + region.height) + 360)};
  }

  linear::Stopping stopping_;
  double level_ = 1;
  Index first_batch_ = usual_iterations;
  linear::CgState state_;  // The host's copy, as of the last step.
};

}  // namespace weft::poisson
