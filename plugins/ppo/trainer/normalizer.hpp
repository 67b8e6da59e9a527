// Keeps a network's inputs, outputs and values near 1, whatever units an environment has.
#pragma once

#include <ppo/network/architecture.hpp>
#include <ppo/trainer/moments.hpp>

#include <vector>

namespace weft::ppo {

/// Inputs are not clipped, so that the scaling can be folded into the layers of a saved policy.
struct Normalizer {
  /// Pictures that get this bright are taken to use all of a byte's range.
  static constexpr Index half_white = 128;

  std::vector<Moments> moments;  ///< Those of each feature, and last of the discounted returns.
  Index brightest_pixel = 0;
  bool scales_actions = true;  ///< A run that release 1.0 began does not.

  explicit Normalizer(const Spaces& spaces) : moments(layout_of(spaces).features + 1) {}

  [[nodiscard]] Scaling scaling(const Spaces& spaces) const;
  [[nodiscard]] float reward_scale() const;
};

}  // namespace weft::ppo
