// What a network's outputs mean: a distribution over actions, and a state's value.
#pragma once

#include <weft/sdk/random.hpp>

namespace weft::ppo {

/// The outputs for some samples, or a loss's derivatives by them.
struct Heads {
  float* policy = nullptr;  ///< Logits, or means.
  Index policy_pitch = 0;
  float* value = nullptr;
  Index value_pitch = 0;
};

struct Categorical {
  const float* logits;
  Index choices;
  Index likeliest = 0;
  float log_total = 0;  ///< Of the exponentials.

  WEFT_KERNEL Categorical(const float* outputs, Index count) : logits(outputs), choices(count) {
    for (Index i = 1; i < choices; ++i) likeliest = logits[i] > logits[likeliest] ? i : likeliest;
    float total = 0;
    for (Index i = 0; i < choices; ++i) total += std::exp(logits[i] - logits[likeliest]);
    log_total = logits[likeliest] + std::log(total);
  }

  [[nodiscard]] WEFT_KERNEL float log_probability(Index choice) const {
    return logits[choice] - log_total;
  }

  /// `unit` is uniform from 0 to 1.
  [[nodiscard]] WEFT_KERNEL Index sample(float unit) const {
    Index choice = 0;
    for (; choice + 1 < choices; ++choice) {
      unit -= std::exp(log_probability(choice));
      if (unit < 0) break;
    }
    return choice;
  }
};

/// Of one component of an action that lies z deviations from its mean.
WEFT_KERNEL inline float normal_log_density(float z, float log_deviation) {
  constexpr float half_log_two_pi = 0.9189385F;
  return -0.5F * z * z - log_deviation - half_log_two_pi;
}

/// How actions are drawn from a network's outputs.
struct ActionSpace {
  Index size = 0;                         ///< Choices, or components.
  const float* log_deviations = nullptr;  ///< Null for discrete actions.
  const float* bounds = nullptr;          ///< A low and a high one for each component.

  [[nodiscard]] WEFT_KERNEL bool is_discrete() const { return log_deviations == nullptr; }
};

}  // namespace weft::ppo
