// A simulation's state as named arrays. The grid is not in it, as it follows from the particles.
#pragma once

#include <flip/liquid.hpp>

namespace weft::flip {

struct Clock {
  Index frame = 0;       ///< The last that was reached.
  double elapsed = 0;    ///< Seconds since then.
  double last_step = 0;  ///< Seconds.
};

/// It points into this rank's `particles`.
Data to_checkpoint(const Scene& scene, const Clock& clock, const State<Channels>& particles,
                   Communicator& ranks);

/// Throws InputError if the checkpoint is from another scene, or damaged.
Clock clock_in(const Data& checkpoint, const Scene& scene);

/// Those in some planes of z. Throws InputError too.
State<ChannelViews> particles_in(const Data& checkpoint, const Scene& scene, Interval planes);

}  // namespace weft::flip
