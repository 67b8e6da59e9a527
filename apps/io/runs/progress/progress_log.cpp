#include "runs/progress/progress_log.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <iomanip>

#include "runs/reports/readable.hpp"

namespace weft::io {
namespace {

std::string time_of_day() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  return concat(std::put_time(localtime_r(&now, &local), "%F %T "));
}

}  // namespace

void ProgressLog::start(Verbosity verbosity) {
  const std::scoped_lock lock(mutex_);
  is_on_ = verbosity != Verbosity::quiet;
  is_verbose_ = verbosity == Verbosity::verbose;
  if (is_verbose_) {
    first_interval_ = longest_interval_ = 1;
  } else if (const char* seconds = std::getenv("WEFT_LOG_SECONDS")) {
    first_interval_ = longest_interval_ = std::strtod(seconds, nullptr);
    is_on_ = is_on_ && first_interval_ > 0;
  }
  next_line_ = first_interval_;
}

void ProgressLog::begin_task(TaskInfo task) {
  const std::scoped_lock lock(mutex_);
  if (!task.description.empty()) {
    task_ = std::move(task);
    task_start_ = clock_.seconds();
    is_announced_ = false;
  }
  first_.reset();
  last_ = {};
  live_.clear();
}

void ProgressLog::update(const std::string& label, double fraction, const Progress& step) {
  const std::scoped_lock lock(mutex_);
  last_ = {clock_.seconds(), std::min(fraction, 1.0), step.frame ? step.frame : last_.frame};
  if (!is_on_) return;
  label_ = label;
  // A resumed run starts above zero, and the rate of frames needs a frame to start from.
  if (!first_ || (last_.frame && !first_->frame && task_.unit == "frames")) first_ = last_;
  if (step.metrics.empty()) return;
  live_.clear();
  std::ranges::copy_if(step.metrics, std::back_inserter(live_), &Metric::is_live);
}

double ProgressLog::fraction() const {
  const std::scoped_lock lock(mutex_);
  return last_.fraction;
}

std::optional<double> ProgressLog::seconds_left() const {
  if (!first_ || !(last_.fraction > first_->fraction)) return std::nullopt;
  return (last_.seconds - first_->seconds) * (1 - last_.fraction) /
         (last_.fraction - first_->fraction);
}

std::string ProgressLog::progress_line() const {
  std::vector<std::string> parts{concat(static_cast<int>(100 * last_.fraction), '%')};
  const Mark first = first_.value_or(last_);
  double done = last_.fraction - first.fraction;
  std::string unit = "%";
  if (task_.items > 0) {
    const auto items = static_cast<double>(task_.items);
    parts.push_back(concat(static_cast<Index>(last_.fraction * items + 1e-6), " of ", task_.items,
                           ' ', task_.unit));
    done *= items;
    unit = ' ' + task_.unit;
  } else if (task_.unit == "frames" && last_.frame && first.frame) {
    parts.push_back(concat("frame ", *last_.frame));
    done = static_cast<double>(*last_.frame - *first.frame);
    unit = " frames";
  } else {
    done *= 100;
  }
  for (const Metric& metric : live_) {
    if (!std::isnan(metric.value)) parts.push_back(describe_metric(metric));
  }
  if (done > 0) {
    const double rate = done / (last_.seconds - first.seconds);
    parts.push_back(rate >= 0.1 ? readable(rate) + unit + "/s"
                                : readable(3600 * rate) + unit + "/h");
  }
  parts.push_back(rough_time(std::floor(clock_.seconds() - task_start_)) + " so far");
  if (const auto left = seconds_left()) parts.push_back(rough_time(*left) + " left");
  return (first_ ? label_ : task_.description) + ": " + join(parts);
}

// A task is announced as soon as it is known to be long. The lines after that come at ever longer
// intervals.
std::vector<std::string> ProgressLog::take_due_lines() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> lines;
  if (!is_on_ || task_.description.empty()) return lines;
  const double now = clock_.seconds();
  const double so_far = now - task_start_;
  const bool is_long = so_far >= first_interval_ ||
                       (so_far >= 0.2 && seconds_left().value_or(0) >= 2 * first_interval_);
  if (!is_announced_ && (is_long || is_verbose_)) {
    lines.push_back(time_of_day() + "started " + printable(task_.description));
    is_announced_ = true;
  }
  if (is_announced_ && now >= next_line_ && last_.fraction < 1) {
    lines.push_back(time_of_day() + printable(progress_line()));
    next_line_ = now + std::clamp(now / 2, first_interval_, longest_interval_);
  }
  return lines;
}

}  // namespace weft::io
