// The state of a training run on one rank. ppo.cpp has its loop.
#pragma once

#include <ppo/files/checkpoint.hpp>

#include <memory>

namespace weft::ppo {

/// All that defines a run.
struct TrainerConfig {
  EnvironmentSpec environment;
  EnvironmentInfo environment_info;
  Hyperparameters hyperparameters;
  Architecture architecture;
  Index total_steps;
  Index planned_steps;  ///< The total steps that the run was first given.
  double preempt;       ///< A rollout is cut short once this fraction of the ranks has finished.
  bool normalizes;      ///< Whether observations and rewards are scaled by their running moments.
};

class Trainer {
 public:
  /// Reserves the memory that a Trainer allocates. Throws InputError if there is not enough.
  static void reserve(Context& context, Kernels& kernels, const TrainerConfig& config);

  /// Only allocates. Call start() before the rest.
  Trainer(Arena& arena, Context& context, Kernels& kernels, const TrainerConfig& config);

  /// Creates the environments. Resumes from the checkpoint if there is one.
  void start(const Data& checkpoint);

  /// Collects one rollout, and updates the agent from it.
  void iterate();

  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] std::vector<Metric> loss_metrics() { return learner_.metrics(rollout_); }

  /// Throws Error unless all ranks have the same parameters, to the last bit.
  void check_ranks_agree() const;

  // These two throw Diverged, so that no file holds a NaN.
  [[nodiscard]] OwnedData policy();
  [[nodiscard]] OwnedData checkpoint();

 private:
  void collect_rollout(Index length);

  /// Returns whether the rollout can be learnt from, as Normalizer::add() does.
  bool update_statistics();

  [[nodiscard]] const Spaces& spaces() const { return config_.environment_info.spaces; }
  [[nodiscard]] Scaling scaling() const { return history_.normalizer.scaling(spaces()); }
  [[nodiscard]] Options identity() const;

  Context& context_;
  Communicator& ranks_;
  TrainerConfig config_;
  const Hyperparameters& hyperparameters_ = config_.hyperparameters;
  History history_;
  Interval own_environments_;  // This rank's indices among the environments of all ranks.
  EnvironmentBuffers environment_buffers_;
  std::unique_ptr<VectorEnvironment> environments_;
  Agent agent_;
  Rollout rollout_;
  Learner learner_;
};

}  // namespace weft::ppo
