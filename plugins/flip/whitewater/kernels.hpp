// Whitewater's part of Kernels.
#pragma once

#include <flip/particles/particles.hpp>

namespace weft::flip {

/// How the cells emit diffuse particles in one sub-step.
struct Emission {
  float count;       ///< The particles that a cell emits at a potential of 1.
  float full_speed;  ///< The speed at which the energy potential reaches 1.
  float lifetime;    ///< The mean, in seconds.
  std::uint64_t seed;
};

/// Thins the emitted particles evenly if there are too many. They are numbered across all ranks.
struct EmissionLimit {
  Index wanted, kept;

  /// How many of the particles before this one are kept.
  [[nodiscard]] WEFT_KERNEL Index kept_before(Index number) const {
    return number >= wanted
               ? kept
               : static_cast<Index>(static_cast<double>(number) *
                                    (static_cast<double>(kept) / static_cast<double>(wanted)));
  }
};

class WhitewaterKernels {
 public:
  virtual ~WhitewaterKernels() = default;

  /// `retained` is the fraction of a bubble's velocity relative to the liquid that drag leaves.
  virtual void advect_diffuse(const Fields& fields, const Particles& diffuse, Vec3 gravity,
                              float retained, float dt) = 0;

  /// Returns the number of particles on this rank whose life has ended, and which it has removed.
  virtual Index age_diffuse(const Particles& diffuse, float dt) = 0;

  /// The number of particles that each of this rank's lines of `fields.near` emits.
  virtual std::vector<double> count_emissions(const Fields& fields, const Emission& emission) = 0;

  /// Sets all of `emitted`. `firsts` has the number of the first particle of each of those lines,
  /// and then the number after the last.
  virtual void emit_diffuse(const Fields& fields, const Emission& emission,
                            const std::vector<Index>& firsts, EmissionLimit limit,
                            const Particles& emitted) = 0;
};

}  // namespace weft::flip
