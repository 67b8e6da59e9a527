// How a program follows the library's work, and stops it. The library itself prints nothing, never
// ends the process, and installs no signal handler.
#pragma once

#include <weft/io/report.hpp>
#include <weft/operation.hpp>

#include <exception>
#include <functional>
#include <string>

namespace weft::io {

/// Any of them may be left empty.
struct Callbacks {
  /// Gets each note or warning once.
  std::function<void(LogLevel level, const std::string& message)> log{};

  /// Is called after each step of an operation.
  std::function<void(const std::string& operation, const Progress& progress)> progress{};

  /// Gets lines that say what has been done, such as "wrote blend.png".
  std::function<void(const std::string& line)> status{};

  /// Gets each report of a pipeline, a batch or a sweep as soon as it is known.
  std::function<void(const Report& report)> finished{};

  /// Is called often. Once it has returned true, the library throws Stopped. A run that writes a
  /// folder first finishes its frame and saves a checkpoint.
  std::function<bool()> should_stop{};
  /// Is called at each frame or step of a run that has checkpoints. If it returns true, the run
  /// saves one and goes on.
  std::function<bool()> should_save{};
  /// Gets lines for a log file: one when a long run starts, and then its rate and the time left.
  std::function<void(const std::string& line)> progress_line{};
};

/// The host has asked the work to stop. It is not a weft::Error, since nothing has gone wrong.
class Stopped : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// The work has stopped to keep within the option `time-limit`.
class OutOfTime : public Stopped {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "stopped for the time limit; --resume goes on";
  }
};

}  // namespace weft::io
