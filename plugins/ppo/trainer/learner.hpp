// The update of PPO: epochs of minibatches, with each gradient averaged over the ranks.
#pragma once

#include <ppo/trainer/rollout.hpp>

namespace weft::ppo {

/// The loss or its gradient is no longer finite. All ranks throw it together.
struct Diverged : Error {
  using Error::Error;
};

/// What an optimiser remembers.
struct OptimizerState {
  Index steps = 0;
  Buffer<float> means, squares;  ///< Adam's.
};

class Learner {
 public:
  Learner(Agent& agent, const Recipe& recipe, Communicator& ranks, Index most_samples);

  static double bytes(const Architecture& architecture, Index most_samples);

  /// All ranks make the same number of minibatches, whatever the lengths of their rollouts.
  /// `left` is the share of the run that is still to come.
  void update(const Rollout& rollout, Index minibatches, double left);

  /// Those of a Reading, and one more.
  static constexpr std::array reading_names{"policy_loss", "value_loss",    "entropy",
                                            "kl",          "clip_fraction", "explained_variance"};

  /// Over all ranks, and of the last epoch.
  [[nodiscard]] std::vector<Metric> readings(const Rollout& rollout) const;

  [[nodiscard]] OptimizerState& optimizer() { return optimizer_; }

  /// The last minibatch's, before it was shortened.
  [[nodiscard]] const float* gradient() const { return gradient_; }

 private:
  void shuffle(Index count);
  void differentiate(const Rollout& rollout, Interval minibatch, const Moments& advantages,
                     double entropy_weight);
  void average_gradient();
  void descend(double rate);
  [[nodiscard]] double norm_of(const float* values) const;

  Agent& agent_;
  Engine& engine_;
  const Recipe& recipe_;
  Communicator& ranks_;
  Buffer<std::int32_t> order_;
  Buffer<Reading> readings_;
  OptimizerState optimizer_;
  float* gradient_ = nullptr;
};

}  // namespace weft::ppo
