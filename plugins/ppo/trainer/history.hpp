// The counts and statistics of a run so far. They are the same on every rank.
#pragma once

#include <ppo/trainer/normalizer.hpp>

#include <deque>
#include <numeric>

namespace weft::ppo {

struct History {
  static constexpr std::size_t window = 100;  ///< The mean return is over this many episodes.

  explicit History(const Spaces& spaces) : normalizer(spaces) {}

  Index steps = 0, updates = 0, episodes = 0, reports = 0;
  Index planned_steps = 0;  ///< The total steps at the first start, which the defaults depend on.
  std::deque<double> returns;  ///< The returns of the latest episodes.
  std::vector<double> curve_steps, curve_returns;
  Normalizer normalizer;

  void add_episode(double total_reward) {
    ++episodes;
    returns.push_back(total_reward);
    if (returns.size() > window) returns.pop_front();
  }

  /// It is NaN until an episode has ended.
  [[nodiscard]] double mean_return() const {
    if (returns.empty()) return std::numeric_limits<double>::quiet_NaN();
    return std::accumulate(returns.begin(), returns.end(), 0.0) /
           static_cast<double>(returns.size());
  }

  /// Adds a point to the curve. It replaces the last one if that is within a thousandth of the run.
  void add_report() {
    ++reports;
    if (returns.empty()) return;
    const auto now = static_cast<double>(steps);
    if (curve_steps.size() > 1 && now - curve_steps.end()[-2] < now / 1000) {
      curve_steps.pop_back();
      curve_returns.pop_back();
    }
    curve_steps.push_back(now);
    curve_returns.push_back(mean_return());
  }
};

}  // namespace weft::ppo
