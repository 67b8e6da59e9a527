// Flows whose answers are known from theory or from experiment. Each runs its scene at a given
// fineness, and returns relative errors.
#pragma once

#include "support/liquid.hpp"

namespace weft::oracle {

/// The worse of the drop, against g t^2 / 2, and the speed, against g t.
double free_fall_error(const test::Runner& runner, const Options& more = {});

struct Stillness {
  double pressure;  ///< The worst error against rho g depth, as a share of that at the floor.
  double drift;     ///< Of the mean height, as a share of the depth.
  double speed;     ///< The largest, as a share of sqrt(g depth).
};

/// The pool is so many cells deep.
Stillness still_water(const test::Runner& runner, Index depth, Index frames,
                      const Options& more = {});

/// Of the first mode's period, against omega^2 = g k tanh(k h). The tank is so many cells long.
double sloshing_error(const test::Runner& runner, Index length, const Options& more = {});

/// Martin and Moyce, 1952: a column a wide and 2a tall. Z is its front over a, and T is t sqrt(2g /
/// a).
struct DamBreak {
  /// An instant release leads the experiment's, so this is added to the simulation's T.
  static constexpr double time_shift = 0.175;

  std::vector<double> times, fronts;
  std::vector<double> measured_times, measured_fronts;
  double error = 0;  ///< The worst.
};

/// The column is so many cells wide. The front is the place that one particle in a thousand has
/// passed.
DamBreak dam_break(const test::Runner& runner, Index width, double last_time);

}  // namespace weft::oracle
