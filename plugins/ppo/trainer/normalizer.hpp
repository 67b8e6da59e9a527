// Keeps a network's inputs and values near 1, whatever units an environment has.
#pragma once

#include <ppo/network/architecture.hpp>
#include <ppo/trainer/moments.hpp>

#include <vector>

namespace weft::ppo {

/// The running moments of each feature, and last those of the discounted returns. Inputs are not
/// clipped, so that the scaling can be folded into the first layer of a saved policy.
struct Normalizer {
  std::vector<Moments> moments;

  explicit Normalizer(const Spaces& spaces)
      : moments(spaces.has_pixels ? 1 : spaces.observation_size() + 1) {}

  [[nodiscard]] Scaling scaling(const Spaces& spaces) const {
    if (spaces.has_pixels) return {{0}, {1.0F / 255}};
    Scaling scaling = Scaling::identity(spaces);
    for (std::size_t i = 0; i < scaling.means.size() && moments[i].count > 0; ++i) {
      scaling.means[i] = static_cast<float>(moments[i].mean());
      scaling.scales[i] = scale_of(moments[i]);
    }
    return scaling;
  }

  [[nodiscard]] float reward_scale() const {
    return moments.back().count > 0 ? scale_of(moments.back()) : 1;
  }

  /// About 1 / deviation. The small terms bound the scale of a feature that has not varied yet.
  static float scale_of(const Moments& of) {
    return static_cast<float>(1 / std::sqrt(of.variance() + 1e-6 * of.mean() * of.mean() + 1e-4));
  }
};

}  // namespace weft::ppo
