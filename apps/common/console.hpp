// The session of a command-line program: what it prints, and how it ends.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "runs/session.hpp"

namespace weft::cli {

/// Results go to stdout. Messages, errors and the progress bar go to stderr.
class Console final : public io::Session {
 public:
  /// Runs the body of `main`, and turns an exception into one line and an exit status: 1 if the run
  /// failed, 2 for bad usage or input, 75 for the time limit, and 128 plus the number of a signal.
  static int run(const std::string& program, const std::function<int(Console&)>& body);

  /// From now on only rank 0 prints, and an error on one rank is passed to the others.
  void join(std::shared_ptr<Communicator> ranks) override;

  /// Off a terminal, the progress goes to stderr as lines from now on.
  void begin_run(const io::RunControls& controls) override;
  [[nodiscard]] bool keeps_reports() const override { return false; }
  void on_sudden_exit(const std::function<void(io::Status)>& write) override;
  [[nodiscard]] Index save_requests() override;

  /// Erases the bar, and shows the messages that are held. Call it before writing to stdout.
  void flush() override;

  /// Throws io::Stopped after Ctrl-C or SIGTERM.
  static void check_interrupt() { io::check_stop(); }

 private:
  using Clock = std::chrono::steady_clock;

  explicit Console(std::string program);

  /// Draws a bar and the live metrics, on a terminal and for work that takes a while.
  void draw_progress(const std::string& label, double fraction, const Progress& step) override;
  void restart_progress() override { began_ = {}; }
  [[nodiscard]] int stop_signal() const override;
  void adopt_signal(int signal) override;

  /// Holds messages until the work has gone on for a second, so that bad input gets only one line.
  void show_log(LogLevel level, const std::string& message) override;
  void show_status(const std::string& line) override;
  void show_report(const io::Report& report) override;
  void show_error(const std::string& message) override;
  void erase_bar();

  std::string program_;
  bool is_terminal_;
  bool bar_shown_ = false;
  bool is_stdout_taken_ = false;  // By the report.
  Clock::time_point began_{}, drawn_{};
  double began_at_ = 0;  // The fraction at `began_`, which is above 0 for a resumed run.
  std::vector<std::string> held_;
};

}  // namespace weft::cli
