#include "runs/progress/time_limit.hpp"

#include <algorithm>
#include <cmath>

namespace weft::io {

void TimeLimit::allow_for(double seconds) {
  double longest = longest_work_;
  while (seconds > longest && !longest_work_.compare_exchange_weak(longest, seconds)) {
  }
}

// The next frame may take longer than any before it, and must then be saved. At least half of the
// time is used, so that a job that is started again and again gets somewhere.
bool TimeLimit::is_near() {
  if (std::isinf(limit_)) return has_expired_;
  const double to_save = std::clamp(0.05 * limit_, 0.2, 60.0);
  if (clock_.seconds() + std::min(2 * longest_work_ + to_save, limit_ / 2) >= limit_) expire();
  return has_expired_;
}

}  // namespace weft::io
