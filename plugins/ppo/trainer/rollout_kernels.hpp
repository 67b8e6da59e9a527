// The kernels that fill a rollout. Each is called with the index of an environment or a sample.
#pragma once

#include <ppo/network/distribution.hpp>
#include <ppo/trainer/transitions.hpp>

#include <limits>

namespace weft::ppo {

struct SampleActions : ActionSampling {
  WEFT_KERNEL void operator()(Index n) const {
    const float* outputs = heads.policy + n * heads.policy_pitch;
    const float log_probability = space.is_discrete() ? sample_discrete(outputs, first + n)
                                                      : sample_continuous(outputs, first + n);
    if (nan_flags != nullptr) {
      // 0 * x is 0 for a finite x, and NaN for any other.
      float flag = 0 * log_probability;
      WEFT_ROLLED
      for (Index j = 0; j < space.size; ++j) flag += 0 * outputs[j];
      nan_flags[first + n] = flag;
    }
    if (transitions.actions == nullptr) return;
    transitions.log_probabilities[row_start + first + n] = log_probability;
    transitions.values[row_start + first + n] = heads.value[n * heads.value_pitch];
  }

  // These two write the action of environment i, and return its log probability.

  WEFT_KERNEL float sample_discrete(const float* logits, Index i) const {
    const Categorical policy(logits, space.size);
    const Index choice =
        is_greedy ? policy.likeliest : policy.sample(random_unit(seed, global_offset + i));
    static_cast<std::int32_t*>(actions)[i] = static_cast<std::int32_t>(choice);
    if (transitions.actions != nullptr)
      transitions.actions[row_start + i] = static_cast<float>(choice);
    return policy.log_probability(choice);
  }

  WEFT_KERNEL float sample_continuous(const float* means, Index i) const {
    float log_density = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float z = is_greedy ? 0 : random_normal(seed, (global_offset + i) * space.size + j);
      const float action = means[j] + z * std::exp(space.log_std[j]);
      static_cast<float*>(actions)[i * space.size + j] =
          lesser(greater(action, space.bounds[2 * j]), space.bounds[2 * j + 1]);
      if (transitions.actions != nullptr)
        transitions.actions[(row_start + i) * space.size + j] = action;
      log_density += normal_log_density(z, space.log_std[j]);
    }
    return log_density;
  }
};

struct StoreValues {
  Heads heads;
  Samples samples;
  float* values;

  WEFT_KERNEL void operator()(Index i) const {
    values[samples[i]] = heads.value[i * heads.value_pitch];
  }
};

struct RecordStep : StepRecord {
  WEFT_KERNEL void operator()(Index i) const {
    const Index at = row_start + i;
    const float reward = batch.rewards[i];
    // A reward that is not finite gets the sign NaN, so that it still stops the run.
    const float sign = (reward > 0 ? 1.0F : reward < 0 ? -1.0F : 0) + 0 * reward;
    const EpisodeEnd timeout = batch.truncated[i] != 0 ? EpisodeEnd::truncated : EpisodeEnd::none;
    const EpisodeEnd end = batch.terminated[i] != 0 ? EpisodeEnd::terminated : timeout;
    const bool goes_on = end == EpisodeEnd::none;
    const double total = returns[i] + reward;
    transitions.rewards[at] = learns_from_sign ? sign : reward;
    transitions.ends[at] = end;
    transitions.episode_returns[at] =
        goes_on ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(total);
    // Until the advantages are estimated, `targets` holds the discounted returns for the
    // Normalizer.
    transitions.targets[at] = gamma * discounted_returns[i] + transitions.rewards[at];
    returns[i] = goes_on ? total : 0;
    discounted_returns[i] = goes_on ? transitions.targets[at] : 0;
  }
};

/// Generalised advantage estimation (Schulman et al., 2016), backwards in one environment:
///   d = r + gamma V(next) - V,  A = d + gamma lambda A(next).
/// V(next) is 0 after a termination, and the last observation's value after a truncation. After
/// either, A(next) is 0.
struct EstimateAdvantages : AdvantageEstimation {
  WEFT_KERNEL void operator()(Index i) const {
    float advantage = 0;
    for (Index at = (steps - 1) * environments + i; at >= 0; at -= environments) {
      const EpisodeEnd end = transitions.ends[at];
      float next = transitions.values[at + environments];
      if (end != EpisodeEnd::none) {
        next = end == EpisodeEnd::truncated ? transitions.final_values[at] : 0;
        advantage = 0;
      }
      const float td_error =
          reward_scale * transitions.rewards[at] + gamma * next - transitions.values[at];
      advantage = td_error + gamma * lambda * advantage;
      transitions.advantages[at] = advantage;
      transitions.targets[at] = advantage + transitions.values[at];
    }
  }
};

}  // namespace weft::ppo
