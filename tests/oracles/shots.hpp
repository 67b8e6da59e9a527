// Scenes with meshes, movers, taps and viscosity whose right outcome is known.
#pragma once

#include "support/liquid.hpp"

namespace weft::oracle {

struct Holding {
  double lost;    ///< The share of the particles that has got out.
  double volume;  ///< Its change, as a share.
};

/// A ball is thrown into a leaning cup of that radius, whose rim is above the ceiling, so that the
/// only way out is through it. Lengths are in cells, and the speed in cells for each frame.
Holding thin_cup(const test::Runner& runner, Index radius, double wall, double speed, Index frames);

struct Stirring {
  double volume;  ///< Its largest change in any frame, as a share.
  Index inside;   ///< Particles in the paddle, summed over the frames.
  Index hanging;  ///< Those on its sides or under it, a second after it has been lifted out.
};

/// A paddle two cells thick turns one and a half times in 120 frames, in a tank so many cells wide.
Stirring stirred_tank(const test::Runner& runner, Index side);

/// Of the volume that `inflow` delivers from frame 2 to frame 12, as a share of `rate` times the
/// time. The tank is 2 on each side, in cells of 0.1.
double delivery_error(const test::Runner& runner, const Options& inflow, double rate);

/// Of the mean speed of liquid that creeps down a square duct so many cells wide, as a share.
double duct_error(const test::Runner& runner, Index side, const Options& more = {});

}  // namespace weft::oracle
