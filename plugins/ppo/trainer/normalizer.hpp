// Keeps a network's inputs, outputs and values near 1, whatever units an environment has.
#pragma once

#include <ppo/network/architecture.hpp>
#include <ppo/trainer/moments.hpp>

#include <vector>

namespace weft::ppo {

/// Inputs are not clipped, so that the scaling can be folded into the layers of a saved policy.
struct Normalizer {
  /// A channel that gets this bright is taken to use all of a byte's range.
  static constexpr double half_white = 128;

  std::vector<Moments> moments;  ///< Those of each feature, and last of the discounted returns.
  std::vector<double> brightest_pixels;  ///< In each channel of a picture.
  bool scales_actions = true;            ///< A run that release 1.0 began does not.

  explicit Normalizer(const Spaces& spaces)
      : moments(layout_of(spaces).features + 1),
        brightest_pixels(spaces.has_pixels ? spaces.observation[0] : 0) {}

  [[nodiscard]] Scaling scaling(const Spaces& spaces) const;
  [[nodiscard]] float reward_scale() const;

  [[nodiscard]] bool has_dim_channels() const;

  /// Adds the moments of a rollout. Returns false if a feature's deviation has grown over
  /// 10,000 times. The rollout's scaled inputs were then huge, and their gradients could overflow.
  [[nodiscard]] bool add(const std::vector<Moments>& added);
};

}  // namespace weft::ppo
