// Decides when a run must stop, so that it has saved its work before --time-limit is up.
#pragma once

#include <weft/stopwatch.hpp>

#include <atomic>
#include <limits>

namespace weft::io {

/// The time counts from its construction. Safe to share between threads, after set().
class TimeLimit {
 public:
  void set(double seconds) { limit_ = seconds; }

  /// Tells it that work of that length cannot be interrupted, such as a frame.
  void allow_for(double seconds);

  /// Once it is true, has_expired() is too.
  bool is_near();
  void expire() { has_expired_ = true; }
  [[nodiscard]] bool has_expired() const { return has_expired_; }

 private:
  Stopwatch clock_;
  double limit_ = std::numeric_limits<double>::infinity();
  std::atomic<double> longest_work_ = 0;
  std::atomic<bool> has_expired_ = false;
};

}  // namespace weft::io
