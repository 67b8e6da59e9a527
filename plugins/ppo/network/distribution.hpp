// The distributions that a policy draws actions from. Only kernels use them.
#pragma once

#include <weft/sdk/random.hpp>

namespace weft::ppo {

/// The softmax of some logits.
struct Categorical {
  const float* logits;
  Index choices;
  Index likeliest = 0;
  float log_sum_exp = 0;  ///< The logarithm of the sum of exp(logit).

  WEFT_KERNEL Categorical(const float* outputs, Index count) : logits(outputs), choices(count) {
    for (Index i = 1; i < choices; ++i) likeliest = logits[i] > logits[likeliest] ? i : likeliest;
    float total = 0;
    for (Index i = 0; i < choices; ++i) total += std::exp(logits[i] - logits[likeliest]);
    log_sum_exp = logits[likeliest] + std::log(total);
  }

  [[nodiscard]] WEFT_KERNEL float log_probability(Index choice) const {
    return logits[choice] - log_sum_exp;
  }

  /// `unit` is a uniform random number from 0 to 1.
  [[nodiscard]] WEFT_KERNEL Index sample(float unit) const {
    Index choice = 0;
    for (; choice + 1 < choices; ++choice) {
      unit -= std::exp(log_probability(choice));
      if (unit < 0) break;
    }
    return choice;
  }
};

/// The log density of a normal distribution, z standard deviations from its mean.
WEFT_KERNEL inline float normal_log_density(float z, float log_std) {
  constexpr float half_log_two_pi = 0.9189385F;
  return -0.5F * z * z - log_std - half_log_two_pi;
}

}  // namespace weft::ppo
