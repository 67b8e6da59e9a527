// What a rollout stores, and the arguments of the kernels that write it.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/network/samples.hpp>

namespace weft::ppo {

/// A step is `idle` if an environment that resets late has spent it on that.
enum class EpisodeEnd : std::uint8_t { none, terminated, truncated, idle };

/// Each array has a row for each step, and a column for each environment.
struct Transitions {
  float* actions = nullptr;  ///< The choices, or an action's components as they were drawn.
  float* log_probabilities = nullptr;
  float* values = nullptr;  ///< It has one more row, for the observations after the last step.
  float* rewards = nullptr;
  EpisodeEnd* ends = nullptr;
  float* final_values = nullptr;     ///< The value of a truncated episode's last observation.
  float* episode_returns = nullptr;  ///< Where an episode ends, its return. Elsewhere NaN.
  float *advantages = nullptr, *targets = nullptr;
  std::uint8_t* masks = nullptr;  ///< The choices that were legal, if the environment says.
};

/// How actions are drawn, and what is kept of them. Each array is optional, and has an item for
/// each environment.
struct ActionSampling {
  ActionSampler sampler;
  float *log_probabilities = nullptr, *values = nullptr;
  float* nan_flags = nullptr;  ///< It gets 0, or NaN where an output of the policy is not finite.
};

/// The arguments of Kernels::record_steps().
struct StepRecord {
  Batch batch;  ///< Its rewards and its two flags have a row for each step.
  Index steps;
  Transitions transitions;
  Index row_start;  ///< The offset of the first step in `transitions`.
  bool learns_from_sign;
  float gamma;
  double* returns;              ///< The sum of the rewards so far in each environment's episode.
  float* discounted_returns;    ///< The same sum of the stored rewards, with older ones discounted.
  const std::uint8_t* is_idle;  ///< For each environment. Null unless it resets late.
};

/// The arguments of Kernels::estimate_advantages().
struct AdvantageEstimation {
  Transitions transitions;
  Index environments, steps;
  float gamma, lambda, reward_scale;
};

}  // namespace weft::ppo
