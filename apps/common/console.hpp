// What a program says on stderr, and how it ends.
#pragma once

#include <weft/communicator.hpp>
#include <weft/operation.hpp>

#include <chrono>
#include <cmath>
#include <functional>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace weft::cli {

/// Whether a metric should be written with no decimal point.
inline bool is_count(double value) {
  return value == std::trunc(value) && std::abs(value) < 0x1p53;
}

/// Its name, and its value to three figures or in whole.
std::string describe_metric(const Metric& metric);

class Console {
 public:
  /// Runs the body of `main`, and turns how it ends into one line and an exit status: 1 if the run
  /// failed, 2 for bad usage or input, 130 after Ctrl-C and 143 after SIGTERM.
  static int run(const std::string& program, const std::function<int(Console&)>& body);

  /// From now on only rank 0 speaks, on stdout too, and an error here is passed to the other ranks.
  void join(std::shared_ptr<Communicator> ranks);
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  [[nodiscard]] Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] const std::shared_ptr<Communicator>& shared_ranks() const { return ranks_; }

  /// For work that this rank does by itself, with its share of the machine.
  [[nodiscard]] Console alone() const;

  /// Shows an error that does not end the program.
  void complain(const std::string& message);

  /// The time that is left is estimated afresh.
  void begin_task() { began_ = {}; }

  /// Messages from now on name this file, and are shown even if another has had them.
  void turn_to(std::string quoted_file);

  /// Each message is shown once. They are held until the work has gone on for a second, so that bad
  /// input gets its one line alone.
  void log(LogLevel level, const std::string& message);

  [[nodiscard]] std::function<void(LogLevel, const std::string&)> logger() {
    return [this](LogLevel level, const std::string& message) { log(level, message); };
  }

  /// Draws a bar and the live metrics, on a terminal and for work that takes a while. Ends the run
  /// after Ctrl-C.
  void progress(const std::string& label, double fraction, std::span<const Metric> metrics = {}) {
    check_interrupt();
    draw_bar(label, fraction, metrics);
  }

  /// The same for a caller that has something to save first.
  void draw_bar(const std::string& label, double fraction, std::span<const Metric> metrics);

  /// Erases the bar, and shows the messages that are held. Call it before writing to stdout.
  void flush();

  /// Ends the run if Ctrl-C has been pressed, or SIGTERM sent.
  static void check_interrupt();

  /// Whether any rank has had that, in which case check_interrupt() now ends all of them.
  [[nodiscard]] bool agree_on_interrupt() const;

 private:
  using Clock = std::chrono::steady_clock;

  explicit Console(std::string program);
  void erase_bar();
  [[nodiscard]] std::string with_file(const std::string& message) const;

  std::string program_;
  std::shared_ptr<Communicator> ranks_ = std::make_shared<SingleProcess>();
  bool has_joined_ = false;
  bool is_terminal_;
  bool bar_shown_ = false;
  Clock::time_point began_{}, drawn_{};
  double began_at_ = 0;  // The fraction then, which a resumed run has not had to work for.
  std::string file_;
  std::set<std::string> seen_;
  std::vector<std::string> held_;
};

}  // namespace weft::cli
