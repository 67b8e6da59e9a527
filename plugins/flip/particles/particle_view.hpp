// The particles as kernels see them.
#pragma once

#include <flip/particles/channels.hpp>
#include <flip/particles/packs.hpp>

namespace weft::flip {

struct ParticleView {
  std::array<float*, affine_channels> channels;

  /// Reads three channels. Vector 0 is the position, 1 the velocity, and 2 + a the gradient of
  /// velocity component a.
  [[nodiscard]] WEFT_KERNEL Vec3 get(int vector, Index p) const {
    return {channels[3 * vector][p], channels[3 * vector + 1][p], channels[3 * vector + 2][p]};
  }
  WEFT_KERNEL void set(int vector, Index p, Vec3 value) const {
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) channels[3 * vector + a][p] = value[a];
  }
  [[nodiscard]] WEFT_KERNEL Vec3 position(Index p) const { return get(0, p); }
  [[nodiscard]] WEFT_KERNEL Vec3 velocity(Index p) const { return get(1, p); }

  /// Marks a particle, which the next sort then drops. No other particle has x = 0, inside the
  /// wall.
  WEFT_KERNEL void remove(Index p) const { channels[0][p] = 0; }
  [[nodiscard]] WEFT_KERNEL bool is_removed(Index p) const { return channels[0][p] == 0; }

  /// Loads a pack. The lanes past `count` repeat the first particle.
  template <int lanes>
  [[nodiscard]] WEFT_KERNEL Pack<lanes> pack(int vector, Index first, int count) const {
    Pack<lanes> values;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float* channel = channels[3 * vector + a] + first;
      copy_lanes<lanes>(channel, values.along[a].data());
      for (int lane = count; lane < lanes; ++lane) values.along[a][lane] = channel[0];
    }
    return values;
  }

  template <int lanes>
  WEFT_KERNEL void unpack(int vector, Index first, int count, const Pack<lanes>& values) const {
    if (count < lanes) {
      WEFT_ROLLED
      for (int lane = 0; lane < count; ++lane) set(vector, first + lane, values[lane]);
      return;
    }
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a)
      copy_lanes<lanes>(values.along[a].data(), channels[3 * vector + a] + first);
  }
};

WEFT_KERNEL inline bool is_in_planes(float z, Interval planes) {
  return z >= static_cast<float>(planes.begin) && z < static_cast<float>(planes.end);
}

}  // namespace weft::flip
