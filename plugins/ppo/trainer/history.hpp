// What a run has done so far, which is the same on every rank.
#pragma once

#include <ppo/trainer/normalizer.hpp>

#include <deque>
#include <numeric>

namespace weft::ppo {

struct History {
  static constexpr std::size_t window = 100;  ///< Episodes that the mean return is of.

  explicit History(const Spaces& spaces) : normalizer(spaces) {}

  Index steps = 0, updates = 0, episodes = 0, reports = 0;
  std::deque<double> returns;  ///< The latest.
  std::vector<double> curve_steps, curve_returns;
  Normalizer normalizer;

  void add_episode(double score) {
    ++episodes;
    returns.push_back(score);
    if (returns.size() > window) returns.pop_front();
  }

  /// A NaN until an episode has ended.
  [[nodiscard]] double mean_return() const {
    if (returns.empty()) return std::numeric_limits<double>::quiet_NaN();
    return std::accumulate(returns.begin(), returns.end(), 0.0) /
           static_cast<double>(returns.size());
  }

  /// The curve keeps a point for about each thousandth of its length.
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
