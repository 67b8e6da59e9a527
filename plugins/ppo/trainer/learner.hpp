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

  /// An update does not wait to learn whether it has diverged. A caller that waits anyway makes
  /// this download along with its own, and the next call below then needs no wait.
  [[nodiscard]] Transfer check_download();

  /// Throws Diverged unless all parameters are finite.
  void require_finite_parameters();

  /// The members of LossTerms, and one more.
  static constexpr std::array metric_names{"policy_loss", "value_loss",    "entropy",
                                           "kl",          "clip_fraction", "explained_variance"};

  /// The means over all ranks in the last epoch.
  [[nodiscard]] std::vector<Metric> metrics(const Rollout& rollout);

  [[nodiscard]] OptimizerState& optimizer() { return optimizer_; }
  [[nodiscard]] const OptimizerState& optimizer() const { return optimizer_; }

  /// The gradient of the last minibatch, before its norm was clipped.
  [[nodiscard]] const float* gradient() const { return gradient_; }

 private:
  void shuffle(Index count);

  /// Finds the mean and the deviation of the advantages in each minibatch, over all ranks.
  void standardize_advantages(const Rollout& rollout, Index minibatches);
  void compute_gradient(const Rollout& rollout, Index minibatch, Index minibatches,
                        double entropy_weight);
  void average_gradient_over_ranks();
  void step_optimizer(double learning_rate);
  /// Whether the last epoch has moved the policy too far. On a GPU it waits, if there is a limit.
  [[nodiscard]] bool exceeds_max_kl(const Rollout& rollout);
  void measure_parameters();
  void launch_together(const std::function<void()>& epoch);

  Agent& agent_;
  Kernels& kernels_;
  const Hyperparameters& hyperparameters_;
  Communicator& ranks_;
  Buffer<std::int32_t> order_;  // The rollout's samples, shuffled.
  Buffer<LossTerms> terms_;
  Buffer<Moments> moments_;  // Of each minibatch's advantages, or of the metrics.
  Buffer<Standardization> advantage_scalings_;
  Buffer<float> gradient_factor_;
  Buffer<double> parameter_squares_;  // Their sum. It is not finite once an update has diverged.
  double known_parameter_squares_ = 0;
  bool is_check_due_ = false;  // Whether the host has yet to download that sum.
  bool has_run_ = false;
  OptimizerState optimizer_;
  float* gradient_ = nullptr;
};

}  // namespace weft::ppo
