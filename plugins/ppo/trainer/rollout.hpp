// The rollout buffer: the steps that a rank's environments take between two updates.
#pragma once

#include <ppo/network/agent.hpp>
#include <ppo/trainer/vector_environment.hpp>

namespace weft::ppo {

struct FinishedEpisode {
  Index step;  ///< The step of the rollout in which it ended.
  double total_reward;
};

class Rollout {
 public:
  /// Only allocates. Call initialize() before the first step.
  Rollout(Arena& arena, Kernels& kernels, const Spaces& spaces, Index environments,
          Index max_length);

  void initialize();

  /// The steps of each environment.
  [[nodiscard]] Index length() const { return length_; }
  void set_length(Index length) { length_ = length; }

  /// The steps of all environments.
  [[nodiscard]] Index size() const { return length_ * environments_; }
  [[nodiscard]] std::byte* observations() const { return observations_; }
  [[nodiscard]] const Transitions& transitions() const { return transitions_; }

  /// Takes an action in every environment, and appends the transitions.
  void take_step(Agent& agent, VectorEnvironment& environments, std::uint64_t seed, float gamma);

  /// Stores the values of the observations that follow the last step.
  void bootstrap(Agent& agent, const VectorEnvironment& environments);

  [[nodiscard]] std::vector<FinishedEpisode> finished_episodes() const;

  /// The moments of each feature, and last of the discounted returns, as a Normalizer keeps them.
  /// Call it before estimate_advantages(), which overwrites those returns.
  [[nodiscard]] std::vector<Moments> moments() const;

  void estimate_advantages(float gamma, float lambda, float reward_scale);

 private:
  void bootstrap_truncated(Agent& agent, const Batch& batch);

  Kernels& kernels_;
  Spaces spaces_;
  Index environments_, length_ = 0;
  BufferSet buffers_;
  std::byte* observations_;
  Transitions transitions_;
  Buffer<double> returns_;
  Buffer<float> discounted_returns_;
  Buffer<std::int32_t> truncated_;  // The environments that the last step has truncated.
};

}  // namespace weft::ppo
