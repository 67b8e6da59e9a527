#include "common/console.hpp"

#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <utility>

#include "common/signals.hpp"
#include "files/files.hpp"

namespace weft::cli {
namespace {

using namespace std::chrono_literals;

/// A message may quote a whole config, of which the start and the end say enough.
std::string one_line(std::string message) {
  constexpr std::size_t kept = 1000;
  if (message.size() > 2 * kept) message.replace(kept, message.size() - 2 * kept, " ... ");
  std::ranges::replace(message, '\n', ' ');
  return formats::printable(message);
}

class Alone final : public SingleProcess {
 public:
  explicit Alone(std::shared_ptr<Communicator> all) : all_(std::move(all)) {}

  [[nodiscard]] int local_rank() const override { return all_->local_rank(); }
  [[nodiscard]] int local_ranks() const override { return all_->local_ranks(); }
  [[nodiscard]] int cores() const override { return all_->cores(); }

 private:
  std::shared_ptr<Communicator> all_;
};

std::string rough_time(double seconds) {
  if (seconds < 100) return concat(std::ceil(seconds), " s");
  if (seconds < 6000) return concat(std::round(seconds / 60), " min");
  return concat(std::round(seconds / 360) / 10, " h");
}

}  // namespace

std::string describe_metric(const Metric& metric) {
  return concat(metric.name, ' ', std::setprecision(is_count(metric.value) ? 16 : 3), metric.value);
}

Console::Console(std::string program)
    : program_(std::move(program)), is_terminal_(isatty(STDERR_FILENO) != 0) {}

int Console::run(const std::string& program, const std::function<int(Console&)>& body) {
  catch_signals(program);
  formats::while_waiting_for_pipes(check_interrupt);
  std::signal(SIGXFSZ, SIG_IGN);  // So that a write past the size limit fails, and is cleaned up.
  Console console(program);
  const auto end = [&](int status, const std::string& message) {
    if (console.ranks_->rank() == 0) console.complain(message);
    console.ranks_->fail(status == 2 ? WEFT_BAD_INPUT : WEFT_FAILED, message.c_str());
    return status;
  };
  try {
    const int status = body(console);
    console.flush();
    return std::cout.flush() || console.ranks_->rank() != 0 ? status
                                                            : end(1, "cannot write to stdout");
  } catch (const Interrupted&) {
    return end(128 + caught_signal(), "interrupted");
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
  ranks_ = std::move(ranks);
  has_joined_ = true;
  if (ranks_->rank() == 0) return;
  wait_silently();
  is_terminal_ = false;
  held_.clear();
  std::cout.rdbuf(nullptr);
}

Console Console::alone() const {
  Console own = *this;
  own.ranks_ = std::make_shared<Alone>(ranks_);
  return own;
}

void Console::complain(const std::string& message) {
  erase_bar();
  std::cerr << concat(program_, ": ", one_line(with_file(message)), '\n');
}

void Console::turn_to(std::string quoted_file) {
  file_ = std::move(quoted_file);
  seen_.clear();
}

std::string Console::with_file(const std::string& message) const {
  return message.find(file_) != std::string::npos ? message : concat(file_, ": ", message);
}

void Console::log(LogLevel level, const std::string& message) {
  if (ranks_->rank() != 0 || !seen_.insert(message).second) return;
  held_.push_back(concat(program_, level == LogLevel::warning ? ": warning: " : ": ",
                         one_line(with_file(message))));
}

void Console::draw_bar(const std::string& label, double fraction, std::span<const Metric> metrics) {
  const Clock::time_point now = Clock::now();
  fraction = std::min(fraction, 1.0);
  if (began_ == Clock::time_point{}) {
    began_ = drawn_ = now;
    began_at_ = fraction;
  }
  if (!held_.empty() && now - began_ >= 1s) flush();
  if (!is_terminal_ || now - drawn_ < 200ms || !(fraction > began_at_)) return;

  std::string live;
  for (const Metric& metric : metrics) {
    if (metric.is_live && !std::isnan(metric.value)) live += ", " + describe_metric(metric);
  }
  const int width = live.empty() ? 30 : 10;  // A line that wraps cannot be redrawn.
  const int filled = static_cast<int>(fraction * width);
  const double left =
      std::chrono::duration<double>(now - began_).count() * (1 - fraction) / (fraction - began_at_);
  std::cerr << concat('\r', label, " [", std::string(filled, '#'), std::string(width - filled, '.'),
                      "] ", static_cast<int>(100 * fraction), '%', live, ", ", rough_time(left),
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

bool Console::agree_on_interrupt() const {
  const int signal = std::ranges::max(all_gather(*ranks_, caught_signal()));
  if (signal != 0) note_signal(signal);
  return signal != 0;
}

void Console::check_interrupt() {
  if (caught_signal() != 0) throw Interrupted();
}

}  // namespace weft::cli
