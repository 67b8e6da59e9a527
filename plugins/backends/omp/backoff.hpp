// Decides how many workers are worth using while other programs compete for the cores.
//
// A step must wait for a worker that loses its core in the middle of a task. Long steps gain more
// from such a worker than they lose. Short steps do not, and are better run on fewer threads.
#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace weft::omp {

using Clock = std::chrono::steady_clock;
using Duration = Clock::duration;

class Backoff {
 public:
  /// How many of the `wanted` workers a step may use. After a pause the limit rises step by step.
  int allowed(int wanted, Clock::time_point now) {
    if (limit_ < wanted && now >= next_rise_) {
      limit_ += 1 + limit_ / 2;
      next_rise_ = now + between_rises;
    }
    return std::min(wanted, limit_);
  }

  /// A step has ended in which `workers` together computed for `worked`. The caller waited for
  /// `stalled` on those that had no core.
  void record(int workers, Duration worked, Duration stalled, Clock::time_point now) {
    const int kept = workers * 2 / 3;
    const Duration saved_by_the_rest = worked / workers * (workers - kept) / (kept + 1);
    credit_ = std::min(credit_ + saved_by_the_rest - stalled, most_credit);
    if (credit_ >= -tolerance) return;
    limit_ = kept;
    next_rise_ = now + std::min(stalled * pause_per_stall, longest_pause);
    credit_ = {};
  }

 private:
  /// Enough to ride out a few of the scheduler's time slices on a machine that is mostly idle.
  static constexpr Duration most_credit = std::chrono::milliseconds(10);
  static constexpr Duration tolerance = std::chrono::milliseconds(1);

  /// On cores that stay busy, trying the workers again costs about a sixteenth of the time.
  static constexpr int pause_per_stall = 16;
  static constexpr Duration longest_pause = std::chrono::milliseconds(250);
  static constexpr Duration between_rises = std::chrono::milliseconds(10);

  int limit_ = std::numeric_limits<int>::max();
  Duration credit_{};  ///< The time that the last third of the workers saved, less the stalls.
  Clock::time_point next_rise_;
};

}  // namespace weft::omp
