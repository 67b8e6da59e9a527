// Proximal policy optimisation (Schulman et al., 2017), and on several ranks its decentralised,
// distributed form (Wijmans et al., 2020).
#pragma once

#include <ppo/files/checkpoint.hpp>

namespace weft::ppo {

/// How long to train, and how long to wait for a slow rank.
struct Schedule {
  Index total_steps;
  double preempt;
  bool normalizes;
};

class Trainer {
 public:
  /// Goes on from the checkpoint if there is one.
  Trainer(Context& context, Engine& engine, const EnvironmentSpec& environment,
          const Architecture& architecture, const Recipe& recipe, const Schedule& schedule,
          const Data& checkpoint);

  /// Throws InputError unless there is memory for that.
  static void reserve(Engine& engine, const Architecture& architecture, const Recipe& recipe,
                      Index ranks);

  /// A rollout, and an update.
  void iterate();

  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] std::vector<Metric> readings() const { return learner_.readings(rollout_); }

  /// Throws Error unless the ranks' weights are the same to the last bit.
  void check_agreement() const;

  [[nodiscard]] Weights policy() const;
  [[nodiscard]] Weights checkpoint();

 private:
  void collect(Index length);
  void take_stock();
  [[nodiscard]] Scaling scaling() const {
    return history_.normalizer.scaling(agent_.architecture().spaces);
  }

  Communicator& ranks_;
  EnvironmentSpec spec_;
  Recipe recipe_;
  Schedule schedule_;
  Options identity_;
  History history_;
  Interval own_;  // Environments.
  Environments environments_;
  Agent agent_;
  Rollout rollout_;
  Learner learner_;
};

}  // namespace weft::ppo
