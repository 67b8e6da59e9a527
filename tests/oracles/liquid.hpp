// Flows whose answers are known from theory or from experiment, and that are too long for
// `weft check`. Each function runs its scene at a given resolution, and returns relative errors.
#pragma once

#include "flip/checks/oracle.hpp"

namespace weft::oracle {

/// The error of the first mode's period against omega^2 = g k tanh(k h). `length` is in cells.
double sloshing_error(const test::Runner& runner, Index length, const Options& more = {});

/// Martin and Moyce, 1952: a column a wide and 2a tall. Z is its front over a, and T is t sqrt(2g /
/// a).
struct DamBreak {
  /// An instant release leads the experiment's, so this is added to the simulation's T.
  static constexpr double time_shift = 0.175;

  std::vector<double> times, fronts;
  std::vector<double> measured_times, measured_fronts;
  double error = 0;  ///< The largest relative error of the front.
};

/// The column is `width` cells wide. The front is the place that one particle in a thousand has
/// passed.
DamBreak dam_break(const test::Runner& runner, Index width, double last_time);

}  // namespace weft::oracle
