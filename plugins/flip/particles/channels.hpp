// Particles are stored as a structure of arrays. Each array of floats is a channel.
#pragma once

#include <span>
#include <vector>

namespace weft::flip {

inline constexpr int particles_per_cell = 8;

/// A particle of liquid has a position and a velocity. With APIC it also has the gradient of each
/// velocity component.
inline constexpr int plain_channels = 6, affine_channels = 15;

/// A diffuse particle has a position, a velocity, the seconds that it has left to live, and a kind.
inline constexpr int life_channel = 6, kind_channel = 7, diffuse_channels = 8;

/// Particles in host memory.
using Channels = std::vector<std::vector<float>>;
using ChannelViews = std::vector<std::span<const float>>;

/// The particles of one rank. `diffuse` may have no channels if whitewater is off.
struct ParticleSets {
  ChannelViews liquid, diffuse;
};

}  // namespace weft::flip
