// The distributions that a policy draws actions from.
#pragma once

#include <weft/sdk/random.hpp>

namespace weft {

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

/// How actions are drawn from a policy's outputs.
struct ActionSpace {
  Index size = 0;                  ///< The number of choices, or of an action's components.
  const float* log_std = nullptr;  ///< For each component. Null for discrete actions.
  const float* bounds = nullptr;   ///< The low and the high bound of each component.

  [[nodiscard]] WEFT_KERNEL bool is_discrete() const { return log_std == nullptr; }
  [[nodiscard]] WEFT_KERNEL Index action_size() const { return is_discrete() ? 1 : size; }
};

/// Draws the actions of one step of a batch of environments.
struct ActionSampler {
  ActionSpace space{};
  void* actions = nullptr;  ///< As an environment takes them.
  /// If set, it gets each choice, or each action's components before they are clipped.
  float* drawn = nullptr;
  std::uint64_t seed = 0;   ///< It differs in each step.
  Index global_offset = 0;  ///< The index of the batch's first environment among all ranks'.
  bool is_greedy = false;   ///< Take the likeliest action.

  /// Writes the action of environment i, and returns its log probability.
  WEFT_KERNEL float draw(const float* outputs, Index i) const {
    return space.is_discrete() ? draw_discrete(outputs, i) : draw_continuous(outputs, i);
  }

  WEFT_KERNEL float draw_discrete(const float* logits, Index i) const {
    const Categorical policy(logits, space.size);
    const Index choice =
        is_greedy ? policy.likeliest : policy.sample(random_unit(seed, global_offset + i));
    static_cast<std::int32_t*>(actions)[i] = static_cast<std::int32_t>(choice);
    if (drawn != nullptr) drawn[i] = static_cast<float>(choice);
    return policy.log_probability(choice);
  }

  /// A NaN is clipped to the low bound, so that no environment is given one.
  WEFT_KERNEL float draw_continuous(const float* means, Index i) const {
    float log_density = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float z = is_greedy ? 0 : random_normal(seed, (global_offset + i) * space.size + j);
      const float action = means[j] + z * std::exp(space.log_std[j]);
      static_cast<float*>(actions)[i * space.size + j] =
          lesser(greater(space.bounds[2 * j], action), space.bounds[2 * j + 1]);
      if (drawn != nullptr) drawn[i * space.size + j] = action;
      log_density += normal_log_density(z, space.log_std[j]);
    }
    return log_density;
  }
};

}  // namespace weft
