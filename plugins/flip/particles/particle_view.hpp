// What kernels see of the particles.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/scene/scene.hpp>

namespace weft::flip {

struct ParticleView {
  std::array<float*, affine_channels> channels;

  /// From three channels: 0 is the position, 1 the velocity, and 2 + a the gradient of component a.
  [[nodiscard]] WEFT_KERNEL Vec3 get(int vector, Index p) const {
    return {channels[3 * vector][p], channels[3 * vector + 1][p], channels[3 * vector + 2][p]};
  }
  WEFT_KERNEL void set(int vector, Index p, Vec3 value) const {
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) channels[3 * vector + a][p] = value[a];
  }
  [[nodiscard]] WEFT_KERNEL Vec3 position(Index p) const { return get(0, p); }
  [[nodiscard]] WEFT_KERNEL Vec3 velocity(Index p) const { return get(1, p); }

  /// It is dropped when the particles are next regrouped. No living one has this x.
  WEFT_KERNEL void remove(Index p) const { channels[0][p] = 0; }
  [[nodiscard]] WEFT_KERNEL bool is_gone(Index p) const { return channels[0][p] == 0; }

  /// The lanes past `count` repeat the first.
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

/// The particles of a cell, or of a line.
struct Run {
  std::uint32_t begin, end;
};

/// Neighbouring runs as one.
WEFT_KERNEL inline Run joined(const Run* runs, Index count) {
  Run all{};
  for (Index i = 0; i < count; ++i) {
    if (runs[i].end > 0) all = {all.end > 0 ? all.begin : runs[i].begin, runs[i].end};
  }
  return all;
}

}  // namespace weft::flip
