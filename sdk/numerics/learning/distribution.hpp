// The distributions that a policy draws actions from.
#pragma once

#include <weft/extensions/rollout.h>
#include <weft/sdk/random.hpp>

namespace weft {

/// The softmax of some logits, over the choices that are legal.
struct Categorical {
  const float* logits;
  Index choices;
  const std::uint8_t* mask;  ///< Null if all choices are legal.
  Index likeliest = 0;
  float log_sum_exp = 0;  ///< The logarithm of the sum of exp(logit).

  /// A mask that allows nothing is ignored. An environment may give one in a terminal state.
  WEFT_KERNEL Categorical(const float* outputs, Index count, const std::uint8_t* legal)
      : logits(outputs), choices(count), mask(legal) {
    while (likeliest < choices && !allows(likeliest)) ++likeliest;
    if (likeliest == choices) {
      mask = nullptr;
      likeliest = 0;
    }
    WEFT_ROLLED
    for (Index i = likeliest + 1; i < choices; ++i)
      likeliest = allows(i) && logits[i] > logits[likeliest] ? i : likeliest;
    float total = 0;
    WEFT_ROLLED
    for (Index i = 0; i < choices; ++i)
      total += allows(i) ? std::exp(logits[i] - logits[likeliest]) : 0;
    log_sum_exp = logits[likeliest] + std::log(total);
  }

  [[nodiscard]] WEFT_KERNEL bool allows(Index choice) const {
    return mask == nullptr || mask[choice] != 0;
  }

  /// That of a legal choice.
  [[nodiscard]] WEFT_KERNEL float log_probability(Index choice) const {
    return logits[choice] - log_sum_exp;
  }

  [[nodiscard]] WEFT_KERNEL float probability(Index choice) const {
    return allows(choice) ? std::exp(log_probability(choice)) : 0;
  }

  /// `unit` is a uniform random number from 0 to 1. What rounding leaves over goes to the last
  /// legal choice.
  [[nodiscard]] WEFT_KERNEL Index sample(float unit) const {
    Index last = choices - 1;
    while (!allows(last)) --last;
    Index choice = 0;
    WEFT_ROLLED
    for (; choice < last; ++choice) {
      unit -= probability(choice);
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

/// How actions are drawn from a policy's outputs. The parts of a discrete action are independent,
/// and so are the components of a continuous one.
struct ActionSpace {
  Index size = 0;  ///< The number of choices in all parts, or of an action's components.
  const float* log_std = nullptr;  ///< For each component. Null for discrete actions.
  const weft_action_range* ranges = nullptr;
  Index parts = 1;
  /// The first choice of each part, and then `size`. Null if there is one part.
  const std::int32_t* part_starts = nullptr;

  [[nodiscard]] WEFT_KERNEL bool is_discrete() const { return log_std == nullptr; }
  [[nodiscard]] WEFT_KERNEL Index action_size() const { return is_discrete() ? parts : size; }

  [[nodiscard]] WEFT_KERNEL Index start_of(Index part) const {
    return part_starts != nullptr ? part_starts[part] : part * size;
  }

  /// The distribution of a part. `masks` is null, or has a row for each sample.
  [[nodiscard]] WEFT_KERNEL Categorical categorical(Index part, const float* logits,
                                                    const std::uint8_t* masks, Index sample) const {
    const Index start = start_of(part);
    return {logits + start, start_of(part + 1) - start,
            masks != nullptr ? masks + sample * size + start : nullptr};
  }
};

/// Draws the actions of one step of a batch of environments.
struct ActionSampler {
  ActionSpace space{};
  void* actions = nullptr;  ///< As an environment takes them.
  /// If set, it gets each choice, or each action's components before they are scaled and clipped.
  float* drawn = nullptr;
  std::uint64_t seed = 0;   ///< It differs in each step.
  Index global_offset = 0;  ///< The index of the batch's first environment among all ranks'.
  bool is_greedy = false;   ///< Take the likeliest action.
  const std::uint8_t* masks = nullptr;  ///< If set, the legal choices in each environment.
  /// If set, it holds the last noise z of each component, and the next is c z + sqrt(1 - c^2) n for
  /// a fresh normal n. Each z is still normal, but an action is kept up for about 1 / (1 - c)
  /// steps.
  float* noise = nullptr;
  float noise_correlation = 0;
  const std::uint8_t* terminated = nullptr;  ///< Where the last step has set it, z starts afresh.

  /// Writes the action of environment i, and returns its log probability.
  WEFT_KERNEL float draw(const float* outputs, Index i) const {
    return space.is_discrete() ? draw_discrete(outputs, i) : draw_continuous(outputs, i);
  }

  WEFT_KERNEL float draw_discrete(const float* logits, Index i) const {
    float log_probability = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.parts; ++j) {
      const Categorical policy = space.categorical(j, logits, masks, i);
      const Index choice =
          is_greedy ? policy.likeliest
                    : policy.sample(random_unit(seed, (global_offset + i) * space.parts + j));
      static_cast<std::int32_t*>(actions)[i * space.parts + j] = static_cast<std::int32_t>(choice);
      if (drawn != nullptr) drawn[i * space.parts + j] = static_cast<float>(choice);
      log_probability += policy.log_probability(choice);
    }
    return log_probability;
  }

  /// A NaN is clipped to the low bound, so that no environment is given one.
  WEFT_KERNEL float draw_continuous(const float* means, Index i) const {
    float log_density = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      float z = is_greedy ? 0 : random_normal(seed, (global_offset + i) * space.size + j);
      if (noise != nullptr) {
        const float c = terminated[i] != 0 ? 0 : noise_correlation;
        z = noise[i * space.size + j] = c * noise[i * space.size + j] + std::sqrt(1 - c * c) * z;
      }
      const float action = means[j] + z * std::exp(space.log_std[j]);
      const weft_action_range& range = space.ranges[j];
      static_cast<float*>(actions)[i * space.size + j] =
          lesser(greater(range.low, range.offset + range.scale * action), range.high);
      if (drawn != nullptr) drawn[i * space.size + j] = action;
      log_density += normal_log_density(z, space.log_std[j]);
    }
    return log_density;
  }
};

}  // namespace weft
