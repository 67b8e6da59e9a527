#include "common/console.hpp"

#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <csignal>
#include <iostream>
#include <utility>

#include "common/signals.hpp"
#include "files/text.hpp"
#include "formats/image/opencv/opencv.hpp"
#include "runs/reports/readable.hpp"

namespace weft::cli {
namespace {

using namespace std::chrono_literals;

std::string one_line(std::string message) {
  std::ranges::replace(message, '\n', ' ');
  return abridge(printable(message));
}

/// While it lives, what OpenCV prints to std::cerr is dropped, so that an error stays one line.
class OpenCvFilter : public std::streambuf {
 public:
  OpenCvFilter() : stderr_(std::cerr.rdbuf(this)) {}
  OpenCvFilter(const OpenCvFilter&) = delete;
  OpenCvFilter& operator=(const OpenCvFilter&) = delete;
  ~OpenCvFilter() override { std::cerr.rdbuf(stderr_); }

 protected:
  std::streamsize xsputn(const char* text, std::streamsize size) override {
    return formats::is_inside_opencv() ? size : stderr_->sputn(text, size);
  }
  int_type overflow(int_type letter) override {
    return formats::is_inside_opencv() ? letter : stderr_->sputc(traits_type::to_char_type(letter));
  }

 private:
  std::streambuf* stderr_;
};

}  // namespace

Console::Console(std::string program)
    : Session([] { return caught_signal() != 0; }),
      program_(std::move(program)),
      is_terminal_(isatty(STDERR_FILENO) != 0) {}

int Console::run(const std::string& program, const std::function<int(Console&)>& body) {
  catch_signals(program);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the size limit then fails cleanly.
  OpenCvFilter filter;
  Console console(program);
  const auto end = [&](int status, const std::string& message) {
    log_from({});
    if (console.ranks().rank() == 0) console.show_error(message);
    console.ranks().fail(status == 2 ? WEFT_BAD_INPUT : WEFT_FAILED, message.c_str());
    return status;
  };
  try {
    const int status = body(console);
    log_from({});
    console.flush();
    return std::cout.flush() || console.ranks().rank() != 0 ? status
                                                            : end(1, "cannot write to stdout");
  } catch (const io::OutOfTime& stop) {
    return end(out_of_time_status, stop.what());
  } catch (const io::Stopped& stop) {
    return end(status_after(caught_signal()), stop.what());
  } catch (const InputError& failure) {
    return end(2, failure.what());
  } catch (const std::bad_alloc&) {
    return end(1, "out of memory");
  } catch (const std::exception& failure) {
    console.flush();
    return end(1, failure.what());
  }
}

void Console::join(std::shared_ptr<Communicator> ranks) {
  Session::join(std::move(ranks));
  if (Session::ranks().rank() == 0) return;
  wait_silently();
  is_terminal_ = false;
  held_.clear();
  std::cout.rdbuf(nullptr);
}

void Console::begin_run(const io::RunControls& controls) {
  Session::begin_run(controls);
  is_stdout_taken_ = controls.reports_to_stdout;
  if (!is_terminal_) log_from([log = progress_log()] { return log->take_due_lines(); });
  if (controls.verbosity == io::Verbosity::quiet) is_terminal_ = false;
  // A run that has not stopped by itself then has the watchdog's three seconds.
  if (const auto limit = controls.time_limit) set_alarm(std::max(*limit - 3, 0.98 * *limit));
}

void Console::on_sudden_exit(const std::function<void(io::Status)>& write) {
  if (!write) {
    before_sudden_exit({});
    return;
  }
  before_sudden_exit([write] {
    write(caught_signal() == SIGALRM ? io::Status::out_of_time : io::Status::interrupted);
  });
}

Index Console::save_requests() { return save_signals(); }

int Console::stop_signal() const { return caught_signal(); }

void Console::adopt_signal(int signal) { note_signal(signal); }

void Console::show_log(LogLevel level, const std::string& message) {
  held_.push_back(
      concat(program_, level == LogLevel::warning ? ": warning: " : ": ", one_line(message)));
}

void Console::show_status(const std::string& line) {
  flush();
  (is_stdout_taken_ ? std::cerr : std::cout) << line + '\n' << std::flush;
}

void Console::show_report(const io::Report& report) {
  if (!report.error.empty()) return;  // It has been shown already.
  const bool is_of_many = !report.input.empty() || !report.combination.empty();
  if (is_of_many && report.status == io::Status::done && verbosity() == io::Verbosity::quiet)
    return;
  if (is_of_many && report.status == io::Status::up_to_date &&
      verbosity() != io::Verbosity::verbose)
    return;
  show_status(io::summary(report));
}

void Console::show_error(const std::string& message) {
  erase_bar();
  std::cerr << concat(program_, ": ", one_line(message), '\n');
}

void Console::draw_progress(const std::string& label, double fraction, const Progress& step) {
  const Clock::time_point now = Clock::now();
  fraction = std::min(fraction, 1.0);
  if (began_ == Clock::time_point{}) {
    began_ = drawn_ = now;
    began_at_ = fraction;
  }
  if (verbosity() == io::Verbosity::verbose && !is_terminal_) {
    for (const std::string& line : progress_log()->take_due_lines()) show_error(line);
  }
  if (!held_.empty() && now - began_ >= 1s) flush();
  if (!is_terminal_ || now - drawn_ < 200ms || !(fraction > began_at_)) return;

  std::string live;
  for (const Metric& metric : step.metrics) {
    if (metric.is_live && !std::isnan(metric.value)) live += ", " + io::describe_metric(metric);
  }
  const int width = live.empty() ? 30 : 10;  // A line that wraps cannot be redrawn.
  const int filled = static_cast<int>(fraction * width);
  const double left =
      std::chrono::duration<double>(now - began_).count() * (1 - fraction) / (fraction - began_at_);
  std::cerr << concat('\r', label, " [", std::string(filled, '#'), std::string(width - filled, '.'),
                      "] ", static_cast<int>(100 * fraction), '%', live, ", ", io::rough_time(left),
                      " left\033[K");
  bar_shown_ = true;
  drawn_ = now;
}

void Console::flush() {
  erase_bar();
  for (const std::string& line : std::exchange(held_, {})) std::cerr << line << '\n';
}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) std::cerr << "\r\033[K";
}

}  // namespace weft::cli
