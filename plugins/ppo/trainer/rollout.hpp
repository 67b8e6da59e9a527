// The rollout buffer: the steps that a rank's environments take between two updates.
#pragma once

#include <ppo/network/agent.hpp>
#include <ppo/trainer/vector_environment.hpp>

namespace weft::ppo {

struct FinishedEpisode {
  Index step;  ///< The step of the rollout in which it ended.
  double total_reward;
};

/// What the host learns of a rollout.
struct RolloutSummary {
  std::vector<Moments> moments;  ///< As a Normalizer keeps them.
  std::vector<FinishedEpisode> episodes;
  std::vector<double> brightest_pixels{};  ///< In each channel, if they were measured.
};

class Rollout {
 public:
  /// Only allocates. Call initialize() before the first step.
  Rollout(Arena& arena, Kernels& kernels, const Spaces& spaces, Index environments,
          Index max_length);

  void initialize();

  /// Sets the correlation of a continuous action's noise from one step to the next.
  void set_noise_correlation(double correlation) {
    noise_correlation_ = static_cast<float>(correlation);
  }

  /// The steps of each environment.
  [[nodiscard]] Index length() const { return length_; }
  void set_length(Index length) { length_ = length; }

  /// The steps of all environments.
  [[nodiscard]] Index size() const { return length_ * environments_; }
  [[nodiscard]] std::byte* observations() const { return observations_; }
  [[nodiscard]] const Transitions& transitions() const { return transitions_; }

  /// Takes an action in every environment, and appends the transitions.
  void take_step(Agent& agent, VectorEnvironment& environments, std::uint64_t seed, float gamma);

  /// Takes `length` steps in one kernel, if the policy is small and the environment offers that.
  /// Otherwise it does nothing. Step t has the seed random_bits(seed, t).
  void try_all_steps(Agent& agent, VectorEnvironment& environments, Index length,
                     std::uint64_t seed, float gamma);

  /// Stores the values of the observations that follow the last step.
  void bootstrap(Agent& agent, const VectorEnvironment& environments);

  /// Follows bootstrap(). It waits once, and then makes the download `other` too. It also values
  /// the last observations of truncated episodes, where the steps have not.
  [[nodiscard]] RolloutSummary summarize(Agent& agent, bool measures_pixels, Transfer other);

  void estimate_advantages(float gamma, float lambda, float reward_scale);

 private:
  void record(const Batch& batch, Index steps, float gamma, const std::uint8_t* is_idle = nullptr);
  void bootstrap_truncated(Agent& agent, std::span<const EpisodeEnd> ends, const void* observations,
                           float* values);

  [[nodiscard]] float* noise() const { return noise_correlation_ > 0 ? noise_.data() : nullptr; }

  Kernels& kernels_;
  Spaces spaces_;
  ObservationLayout layout_;
  Index environments_, length_ = 0;
  BufferSet buffers_;
  std::byte* observations_;
  Transitions transitions_;
  Buffer<double> returns_;
  Buffer<float> discounted_returns_;
  Buffer<Moments> moments_;  // Of each step's features, and then of each step's discounted returns.
  Buffer<float> noise_;      // Of each continuous action in the last step.
  float noise_correlation_ = 0;
  Buffer<double> brightest_pixels_;
  Buffer<std::int32_t> truncated_;  // The indices of the samples that were truncated.

  // A device does not stop after each step to see which episodes were truncated. It keeps their
  // last observations, and the flags of all steps. These are null on the host.
  std::byte* final_observations_ = nullptr;
  std::uint8_t *terminated_flags_ = nullptr, *truncated_flags_ = nullptr;
};

}  // namespace weft::ppo
