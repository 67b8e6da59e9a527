// A simulation's state as named arrays. The grid is not in it, as it follows from the particles.
#pragma once

#include <algorithms/flip/scene.hpp>

#include <span>

namespace weft::flip {

struct Clock {
  Index frame = 0;       ///< The last that was reached.
  double elapsed = 0;    ///< Seconds since then.
  double last_step = 0;  ///< Seconds.
};

/// This rank's `channels`, one after the other, are `own` of `total` particles.
Data to_checkpoint(const Scene& scene, const Clock& clock, std::span<const float> channels,
                   Interval own, Index total);

/// Throws InputError if the checkpoint is from another scene, or damaged.
Clock clock_in(const Data& checkpoint, const Scene& scene);

/// Views of the particles in some planes of z, by channel. Throws InputError too.
std::vector<std::span<const float>> particles_in(const Data& checkpoint, const Scene& scene,
                                                 Interval planes);

}  // namespace weft::flip
