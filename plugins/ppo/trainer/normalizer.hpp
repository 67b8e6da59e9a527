// Keeps a network's inputs and values near 1, whatever units an environment has.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/trainer/moments.hpp>

#include <vector>

namespace weft::ppo {

/// input = (observation - mean) * scale, for each feature. All pixels share the first.
struct Scaling {
  std::vector<float> means, scales;

  /// That changes nothing.
  static Scaling none(const Spaces& spaces) {
    const Index size = spaces.has_pixels ? 1 : spaces.observation_size();
    return {std::vector<float>(size, 0), std::vector<float>(size, 1)};
  }
};

/// The moments of all that has been seen: of each feature, and last of the discounted returns.
/// Nothing is clipped, so that the scaling can be folded into a saved policy's first layer.
struct Normalizer {
  std::vector<Moments> seen;

  explicit Normalizer(const Spaces& spaces)
      : seen(spaces.has_pixels ? 1 : spaces.observation_size() + 1) {}

  [[nodiscard]] Scaling scaling(const Spaces& spaces) const {
    if (spaces.has_pixels) return {{0}, {1.0F / 255}};
    Scaling scaling = Scaling::none(spaces);
    for (std::size_t i = 0; i < scaling.means.size() && seen[i].count > 0; ++i) {
      scaling.means[i] = static_cast<float>(seen[i].mean());
      scaling.scales[i] = scale_of(seen[i]);
    }
    return scaling;
  }

  [[nodiscard]] float reward_scale() const {
    return seen.back().count > 0 ? scale_of(seen.back()) : 1;
  }

  /// What has not varied yet may do so later, and must not then be huge.
  static float scale_of(const Moments& moments) {
    return static_cast<float>(
        1 / std::sqrt(moments.variance() + 1e-6 * moments.mean() * moments.mean() + 1e-4));
  }
};

}  // namespace weft::ppo
