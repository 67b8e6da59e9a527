// What goes into a network, and what comes out. The pointers are to the executor's memory.
#pragma once

#include <numerics/learning/distribution.hpp>

#include <cstdint>

namespace weft::ppo {

/// A selection from an array of observations.
struct Samples {
  const void* observations = nullptr;
  const std::int32_t* order = nullptr;  ///< A list of indices, or null for 0, 1, 2 and so on.
  Interval range;                       ///< The part of that list which is selected.

  /// The index of sample n in the array of observations.
  [[nodiscard]] WEFT_KERNEL Index operator[](Index n) const {
    return order != nullptr ? order[range.begin + n] : range.begin + n;
  }
};

/// An observation as an agent takes it: a row of bytes with a picture, features, or both.
struct ObservationLayout {
  Index pixel_bytes = 0;
  Index features = 0;  ///< The floats, which follow the picture.

  [[nodiscard]] WEFT_KERNEL Index features_start() const { return round_up(pixel_bytes, 4); }
  [[nodiscard]] WEFT_KERNEL Index bytes() const {
    return features > 0 ? features_start() + 4 * features : pixel_bytes;
  }
};

/// A network's input is (feature - mean) * scale, and pixel * its channel's scale.
struct InputScaling {
  ObservationLayout layout;
  const float *means, *scales;  ///< One for each feature.
  const float* pixel_scales;
};

/// All that a network's outputs depend on, besides its input.
struct Model {
  const float* parameters;
  InputScaling scaling;
};

/// A network's outputs for some samples, or the loss's gradient with respect to them.
struct Heads {
  float* policy = nullptr;  ///< The logits of discrete actions, or the means of continuous ones.
  Index policy_pitch = 0;
  float* value = nullptr;
  Index value_pitch = 0;
};

}  // namespace weft::ppo
