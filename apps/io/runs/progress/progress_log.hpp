// The lines with which a long run reports its progress to a log file.
#pragma once

#include <weft/operation.hpp>
#include <weft/stopwatch.hpp>

#include <mutex>

#include "runs/options/run_controls.hpp"

namespace weft::io {

/// A piece of work that has a progress of its own: an operation's run, a batch or a sweep.
struct TaskInfo {
  std::string description{};  ///< Such as "ppo on omp, 2 threads".
  std::string unit{};         ///< "frames", "files" or "combinations", if it counts any.
  Index items = 0;            ///< The number of files or combinations.
};

/// Safe to share between threads.
class ProgressLog {
 public:
  /// Until this is called, no line is due.
  void start(Verbosity verbosity);
  void begin_task(TaskInfo task);
  void update(const std::string& label, double fraction, const Progress& step);
  [[nodiscard]] double fraction() const;

  /// The lines that should be written now, each with the time of day.
  std::vector<std::string> take_due_lines();

 private:
  /// How far the task was at a moment.
  struct Mark {
    double seconds = 0, fraction = 0;
    std::optional<Index> frame{};
  };

  [[nodiscard]] std::optional<double> seconds_left() const;
  [[nodiscard]] std::string progress_line() const;

  mutable std::mutex mutex_;
  Stopwatch clock_;
  bool is_on_ = false, is_verbose_ = false;
  double first_interval_ = 2, longest_interval_ = 60, next_line_ = 0;

  TaskInfo task_;
  double task_start_ = 0;
  bool is_announced_ = true;
  std::string label_;
  std::optional<Mark> first_;
  Mark last_;
  std::vector<Metric> live_;
};

}  // namespace weft::io
