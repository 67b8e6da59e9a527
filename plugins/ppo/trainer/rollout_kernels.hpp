// Acting in the environments, keeping what follows, and judging it. All are flat.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/network/distribution.hpp>
#include <ppo/network/layer.hpp>

#include <limits>

namespace weft::ppo {

enum class Ending : std::uint8_t { none, terminated, truncated };

/// A row for each step, with an item for each environment.
struct Transitions {
  float* actions = nullptr;  ///< A choice, or the components as they were before their bounds.
  float* log_probabilities = nullptr;
  float* values = nullptr;  ///< With one more row, for what follows the last step.
  float* rewards = nullptr;
  Ending* endings = nullptr;
  float* final_values = nullptr;  ///< Of the last observation, where an episode is truncated.
  float* scores = nullptr;        ///< The return of an episode that ends here; else a NaN.
  float *advantages = nullptr, *targets = nullptr;
};

struct Act {
  Heads heads{};
  ActionSpace space{};
  Index first = 0;  ///< The environment that the heads start with.
  void* actions = nullptr;

  bool is_greedy = false;
  std::uint64_t seed = 0;   ///< Of this step.
  Index global_offset = 0;  ///< Of this rank's environments.

  Transitions kept{};  ///< None, to keep nothing.
  Index row_start = 0;
  float* faults = nullptr;  ///< Or for each environment: 0, or NaN if an output is not finite.

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index n = flat(x, y);
    const float* outputs = heads.policy + n * heads.policy_pitch;
    const float log_probability =
        space.is_discrete() ? choose(outputs, first + n) : draw(outputs, first + n);
    if (faults != nullptr) {
      float fault = 0 * log_probability;
      WEFT_ROLLED
      for (Index j = 0; j < space.size; ++j) fault += 0 * outputs[j];
      faults[first + n] = fault;
    }
    if (kept.actions == nullptr) return;
    kept.log_probabilities[row_start + first + n] = log_probability;
    kept.values[row_start + first + n] = heads.value[n * heads.value_pitch];
  }

  WEFT_KERNEL float choose(const float* logits, Index i) const {
    const Categorical policy(logits, space.size);
    const Index choice =
        is_greedy ? policy.likeliest : policy.sample(random_unit(seed, global_offset + i));
    static_cast<std::int32_t*>(actions)[i] = static_cast<std::int32_t>(choice);
    if (kept.actions != nullptr) kept.actions[row_start + i] = static_cast<float>(choice);
    return policy.log_probability(choice);
  }

  WEFT_KERNEL float draw(const float* means, Index i) const {
    float log_density = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float z = is_greedy ? 0 : random_normal(seed, (global_offset + i) * space.size + j);
      const float action = means[j] + z * std::exp(space.log_deviations[j]);
      static_cast<float*>(actions)[i * space.size + j] =
          lesser(greater(action, space.bounds[2 * j]), space.bounds[2 * j + 1]);
      if (kept.actions != nullptr) kept.actions[(row_start + i) * space.size + j] = action;
      log_density += normal_log_density(z, space.log_deviations[j]);
    }
    return log_density;
  }
};

struct KeepValues {
  Heads heads;
  Samples samples;
  float* values;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    values[samples[flat(x, y)]] = heads.value[flat(x, y) * heads.value_pitch];
  }
};

struct Record {
  Batch batch;
  Transitions kept;
  Index row_start;
  bool learns_from_sign;
  float gamma;
  double* returns;    ///< Of each environment's episode so far.
  float* discounted;  ///< The same of what is learnt from, with older rewards discounted.

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = flat(x, y);
    const Index at = row_start + i;
    const float reward = batch.rewards[i];
    // An infinite reward has the sign NaN, so that it stops the run as it would with no sign taken.
    const float sign = (reward > 0 ? 1.0F : reward < 0 ? -1.0F : 0) + 0 * reward;
    const Ending cut = batch.truncated[i] != 0 ? Ending::truncated : Ending::none;
    const Ending ending = batch.terminated[i] != 0 ? Ending::terminated : cut;
    const bool goes_on = ending == Ending::none;
    const double total = returns[i] + reward;
    kept.rewards[at] = learns_from_sign ? sign : reward;
    kept.endings[at] = ending;
    kept.scores[at] = goes_on ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(total);
    kept.targets[at] = gamma * discounted[i] + kept.rewards[at];  // Until the real ones are known.
    returns[i] = goes_on ? total : 0;
    discounted[i] = goes_on ? kept.targets[at] : 0;
  }
};

/// Generalised advantage estimation (Schulman et al., 2016), backwards in one environment:
///   d = r + gamma V(next) - V,  A = d + gamma lambda A(next).
/// V(next) is 0 after a termination and the last observation's after a truncation. Both cut A.
struct EstimateAdvantages {
  Transitions kept;
  Index environments, steps;
  float gamma, lambda, reward_scale;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    float advantage = 0;
    for (Index at = (steps - 1) * environments + flat(x, y); at >= 0; at -= environments) {
      const Ending ending = kept.endings[at];
      float next = kept.values[at + environments];
      if (ending != Ending::none) {
        next = ending == Ending::truncated ? kept.final_values[at] : 0;
        advantage = 0;
      }
      const float surprise = reward_scale * kept.rewards[at] + gamma * next - kept.values[at];
      advantage = surprise + gamma * lambda * advantage;
      kept.advantages[at] = advantage;
      kept.targets[at] = advantage + kept.values[at];
    }
  }
};

}  // namespace weft::ppo
