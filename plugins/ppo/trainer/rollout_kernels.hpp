// The kernels that fill a rollout. Each is called with the index of an environment or a sample.
#pragma once

#include <ppo/trainer/transitions.hpp>

#include <limits>

namespace weft::ppo {

/// Draws the action of environment i from its policy's outputs.
WEFT_KERNEL inline void sample_action(const ActionSampling& sampling, const float* outputs,
                                      Index i) {
  const float log_probability = sampling.sampler.draw(outputs, i);
  if (sampling.log_probabilities != nullptr) sampling.log_probabilities[i] = log_probability;
  if (sampling.nan_flags == nullptr) return;
  // 0 * x is 0 for a finite x, and NaN for any other.
  float flag = 0 * log_probability;
  WEFT_ROLLED
  for (Index j = 0; j < sampling.sampler.space.size; ++j) flag += 0 * outputs[j];
  sampling.nan_flags[i] = flag;
}

struct SampleActions {
  ActionSampling sampling;
  Heads heads;
  Index first;  ///< The environment that the first row of `heads` belongs to.

  WEFT_KERNEL void operator()(Index n) const {
    sample_action(sampling, heads.policy + n * heads.policy_pitch, first + n);
    if (sampling.values != nullptr) sampling.values[first + n] = heads.value[n * heads.value_pitch];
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
  WEFT_KERNEL void operator()(Index i) const { record(i, i); }

  /// `given` is the place of environment i's step in the batch.
  WEFT_KERNEL void record(Index i, Index given) const {
    const Index at = row_start + given;
    const float reward = batch.rewards[given];
    // A reward that is not finite gets the sign NaN, so that it still stops the run.
    const float sign = (reward > 0 ? 1.0F : reward < 0 ? -1.0F : 0) + 0 * reward;
    const EpisodeEnd timeout =
        batch.truncated[given] != 0 ? EpisodeEnd::truncated : EpisodeEnd::none;
    const EpisodeEnd end = batch.terminated[given] != 0 ? EpisodeEnd::terminated : timeout;
    const bool goes_on = end == EpisodeEnd::none;
    const double total = returns[i] + reward;
    transitions.rewards[at] = learns_from_sign ? sign : reward;
    transitions.ends[at] = is_idle != nullptr && is_idle[i] != 0 ? EpisodeEnd::idle : end;
    transitions.episode_returns[at] =
        goes_on ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(total);
    // Until the advantages are estimated, `targets` holds the discounted returns for the
    // Normalizer.
    transitions.targets[at] = gamma * discounted_returns[i] + transitions.rewards[at];
    returns[i] = goes_on ? total : 0;
    discounted_returns[i] = goes_on ? transitions.targets[at] : 0;
  }
};

struct RecordSteps : RecordStep {
  static constexpr bool baseline_only = true;

  WEFT_KERNEL void operator()(Index i) const {
    WEFT_ROLLED
    for (Index step = 0; step < steps; ++step) record(i, step * batch.count + i);
  }
};

/// Runs over (lane, environment). The lanes share out the bytes of an observation.
struct KeepTruncated {
  static constexpr bool baseline_only = true;
  static constexpr Index lanes = 64;

  Batch batch;
  Index bytes;
  std::byte* kept;

  WEFT_KERNEL void operator()(Index lane, Index i, Index /*plane*/) const {
    if (batch.truncated[i] == 0) return;
    for (Index at = i * bytes + lane; at < (i + 1) * bytes; at += lanes)
      kept[at] = static_cast<const std::byte*>(batch.final_observations)[at];
  }
};

/// Generalised advantage estimation (Schulman et al., 2016), backwards in one environment:
///   d = r + gamma V(next) - V,  A = d + gamma lambda A(next).
/// V(next) is 0 after a termination, and the last observation's value after a truncation. After
/// either, A(next) is 0. An idle step has no advantage.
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
      advantage = end == EpisodeEnd::idle ? 0 : td_error + gamma * lambda * advantage;
      transitions.advantages[at] = advantage;
      transitions.targets[at] = advantage + transitions.values[at];
    }
  }
};

}  // namespace weft::ppo
