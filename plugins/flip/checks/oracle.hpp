// Flows whose right outcome is known. Each function runs its scene, and returns relative errors.
#pragma once

#include <numbers>

#include "flip/checks/simulation.hpp"

namespace weft::oracle {

inline constexpr double earth_gravity = 9.81;

inline double radians(double degrees) { return degrees * std::numbers::pi / 180; }

/// A tank with x by y by z cells inside its walls.
Options tank(Index x, Index y, Index z, double cell);

/// The number of particles for which counts(x, y, z) holds.
Index count_particles(const test::Simulation& run,
                      const std::function<bool(double, double, double)>& counts);

/// The larger of two errors: the distance fallen against g t^2 / 2, and the speed against g t.
double free_fall_error(const test::Runner& runner, const Options& more = {});

struct StillWaterErrors {
  double pressure;  ///< The worst error against rho g depth, as a share of that at the floor.
  double drift;     ///< The change of the mean height, as a share of the depth.
  double speed;     ///< The largest speed, as a share of sqrt(g depth).
};

/// A pool at rest, `depth` cells deep.
StillWaterErrors still_water(const test::Runner& runner, Index depth, Index frames,
                             const Options& more = {});

struct CupErrors {
  double lost;    ///< The share of the particles that has got out.
  double volume;  ///< The relative change of the volume.
};

/// A ball is thrown into a leaning cup of that radius, whose rim is above the ceiling, so that the
/// only way out is through it. Lengths are in cells, and the speed in cells for each frame.
CupErrors thin_cup(const test::Runner& runner, Index radius, double wall, double speed,
                   Index frames);

}  // namespace weft::oracle
