// Scores the policy at intervals of a run, on episodes of its own, and keeps the best.
#pragma once

#include <weft/sdk/context.hpp>

#include <ppo/files/policy_file.hpp>

#include <limits>

namespace weft::ppo {

class Evaluation {
 public:
  /// `interval` is in steps, and 0 for never. Each evaluation plays the episodes of the same seed.
  Evaluation(Context& context, EnvironmentSpec environment, Index interval, Index episodes,
             Index seed);

  /// Whether an update from `before` to `after` steps calls for one.
  [[nodiscard]] bool is_due(Index before, Index after, bool is_last) const {
    return interval_ > 0 && (is_last || after / interval_ > before / interval_);
  }

  /// Plays the likeliest actions. A later policy replaces the best one if it scores as much.
  void score(OwnedData policy);

  /// It holds nothing before the first evaluation.
  [[nodiscard]] const Data& best_policy() const { return best_.data; }

  /// Empty if there are no evaluations.
  [[nodiscard]] std::vector<Metric> metrics() const;

  /// Adds the best policy and the scores to a checkpoint.
  void save_in(OwnedData& checkpoint) const;

  /// `model` is any policy of the run, and gives the names and shapes of the tensors.
  void restore(const Data& checkpoint, OwnedData model);

 private:
  Context& context_;
  EnvironmentSpec environment_;
  Index interval_, episodes_, seed_;
  double last_return_ = std::numeric_limits<double>::quiet_NaN(), best_return_ = last_return_;
  OwnedData best_;
};

}  // namespace weft::ppo
