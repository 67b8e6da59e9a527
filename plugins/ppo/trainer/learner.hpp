// Improves an agent from a rollout.
#pragma once

#include <ppo/trainer/hyperparameters.hpp>
#include <ppo/trainer/rollout.hpp>

namespace weft::ppo {

/// The loss or its gradient is no longer finite. All ranks throw it together.
struct Diverged : Error {
  using Error::Error;
};

struct OptimizerState {
  Index steps = 0;
  Buffer<float> means, squares;  ///< Adam's first and second moments. Empty for SGD.
};

class Learner {
 public:
  /// Only allocates, for rollouts of up to `max_samples`. Call initialize() before an update.
  Learner(Arena& arena, Agent& agent, const Hyperparameters& hyperparameters, Communicator& ranks,
          Index max_samples);

  void initialize();

  /// `remaining` is the fraction of the run that is still to come. All ranks must take the same
  /// number of minibatches, whatever the lengths of their rollouts. It is defined in ppo.cpp.
  void update(const Rollout& rollout, Index minibatches, double remaining);

  /// The members of LossTerms, and one more.
  static constexpr std::array metric_names{"policy_loss", "value_loss",    "entropy",
                                           "kl",          "clip_fraction", "explained_variance"};

  /// The means over all ranks in the last epoch.
  [[nodiscard]] std::vector<Metric> metrics(const Rollout& rollout) const;

  [[nodiscard]] OptimizerState& optimizer() { return optimizer_; }
  [[nodiscard]] const OptimizerState& optimizer() const { return optimizer_; }

  /// The gradient of the last minibatch, before its norm was clipped.
  [[nodiscard]] const float* gradient() const { return gradient_; }

 private:
  void shuffle(Index count);

  /// The moments of the advantages in each minibatch, over all ranks.
  [[nodiscard]] std::vector<Moments> advantage_moments(const Rollout& rollout,
                                                       Index minibatches) const;
  void compute_gradient(const Rollout& rollout, Interval minibatch, const Moments& advantages,
                        double entropy_weight);
  void average_gradient_over_ranks();
  void step_optimizer(double learning_rate);
  void require_finite_parameters() const;

  Agent& agent_;
  Kernels& kernels_;
  const Hyperparameters& hyperparameters_;
  Communicator& ranks_;
  Buffer<std::int32_t> order_;  // The rollout's samples, shuffled.
  Buffer<LossTerms> terms_;
  OptimizerState optimizer_;
  float* gradient_ = nullptr;
};

}  // namespace weft::ppo
