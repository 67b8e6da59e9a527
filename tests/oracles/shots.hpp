// Scenes with meshes, movers, taps and viscosity whose right outcome is known.
#pragma once

#include "flip/checks/oracle.hpp"

namespace weft::oracle {

struct Stirring {
  double volume;  ///< The largest relative change of the volume in any frame.
  Index inside;   ///< Particles in the paddle, summed over the frames.
  Index hanging;  ///< Particles beside or under the paddle, a second after it is lifted out.
};

/// A paddle two cells thick turns one and a half times in 120 frames, in a tank `side` cells wide.
Stirring stirred_tank(const test::Runner& runner, Index side);

/// The relative error of the volume that `inflow` delivers from frame 2 to frame 12, against `rate`
/// times the time. The tank is 2 on each side, in cells of 0.1.
double delivery_error(const test::Runner& runner, const Options& inflow, double rate);

/// The relative error of the mean speed of viscous flow down a square duct `side` cells wide.
double duct_error(const test::Runner& runner, Index side, const Options& more = {});

}  // namespace weft::oracle
