// What a rollout stores, and the arguments of the kernels that write it.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/network/samples.hpp>

namespace weft::ppo {

enum class EpisodeEnd : std::uint8_t { none, terminated, truncated };

/// Each array has a row for each step, and a column for each environment.
struct Transitions {
  float* actions = nullptr;  ///< A choice, or an action's components before they were clipped.
  float* log_probabilities = nullptr;
  float* values = nullptr;  ///< It has one more row, for the observations after the last step.
  float* rewards = nullptr;
  EpisodeEnd* ends = nullptr;
  float* final_values = nullptr;     ///< The value of a truncated episode's last observation.
  float* episode_returns = nullptr;  ///< Where an episode ends, its return. Elsewhere NaN.
  float *advantages = nullptr, *targets = nullptr;
};

/// The arguments of Kernels::sample_actions().
struct ActionSampling {
  Heads heads{};
  ActionSpace space{};
  Index first = 0;  ///< The environment that the first row of `heads` belongs to.
  void* actions = nullptr;

  bool is_greedy = false;   ///< Take the likeliest action.
  std::uint64_t seed = 0;   ///< It differs in each step.
  Index global_offset = 0;  ///< The index of this rank's first environment among all ranks'.

  Transitions transitions{};  ///< If set, it gets the actions, log probabilities and values.
  Index row_start = 0;        ///< The offset of this step in `transitions`.

  /// If set, it gets 0 for each environment, or NaN where an output is not finite.
  float* nan_flags = nullptr;
};

/// The arguments of Kernels::record_step().
struct StepRecord {
  Batch batch;
  Transitions transitions;
  Index row_start;  ///< The offset of this step in `transitions`.
  bool learns_from_sign;
  float gamma;
  double* returns;            ///< The sum of the rewards so far in each environment's episode.
  float* discounted_returns;  ///< The same sum of the stored rewards, with older ones discounted.
};

/// The arguments of Kernels::estimate_advantages().
struct AdvantageEstimation {
  Transitions transitions;
  Index environments, steps;
  float gamma, lambda, reward_scale;
};

}  // namespace weft::ppo
