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

  /// Gets each report of a pipeline or a batch as soon as it is known.
  std::function<void(const Report& report)> finished{};

  /// Is called often. Once it has returned true, the library throws Stopped. A run that writes a
  /// folder first finishes its frame and saves a checkpoint.
  std::function<bool()> should_stop{};
};

/// The host has asked the work to stop. It is not a weft::Error, since nothing has gone wrong.
class Stopped : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

}  // namespace weft::io
