#include "common/signals.hpp"

#include <weft/error.hpp>

#include <poll.h>
#include <semaphore.h>
#include <sys/time.h>
#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include "files/stop.hpp"
#include "files/temporary_path.hpp"

namespace weft::cli {
namespace {

std::atomic<int> noted_signal = 0;
std::atomic<bool> waits_silently = false;
std::atomic<int> save_signal_count = 0;
sem_t watchdog_wakeup;

/// What the program has given the watchdog to call.
struct WatchdogHooks {
  std::mutex mutex;
  std::function<std::vector<std::string>()> take_lines;
  std::function<void()> last_act;
};

WatchdogHooks& hooks() {
  static auto* const all = new WatchdogHooks;  // Never destroyed: the watchdog outlives main().
  return *all;
}

std::chrono::nanoseconds time_on(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Skips the line if stderr is a blocked pipe.
void say_unless_blocked(const std::string& line) {
  if (pollfd stream{STDERR_FILENO, POLLOUT, 0}; poll(&stream, 1, 0) > 0)
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

void log_until_a_signal(const std::string& program) {
  constexpr std::chrono::milliseconds interval(200);
  while (true) {
    const auto nanoseconds = (time_on(CLOCK_MONOTONIC) + interval).count();
    const timespec until{nanoseconds / std::nano::den, nanoseconds % std::nano::den};
    if (sem_clockwait(&watchdog_wakeup, CLOCK_MONOTONIC, &until) == 0) return;
    const std::scoped_lock lock(hooks().mutex);
    if (!hooks().take_lines) continue;
    for (const std::string& line : hooks().take_lines())
      say_unless_blocked(concat(program, ": ", line, '\n'));
  }
}

/// The watchdog thread. It counts ticks instead of seconds, so that time spent suspended is
/// ignored.
[[noreturn]] void watch(const std::string& program) {
  constexpr std::chrono::milliseconds tick(100);
  constexpr auto least_busy_time = tick / 20;  // Small, as other programs may share the core.
  constexpr int most_idle_ticks = 30;
  constexpr int ticks_before_note = 10;
  log_until_a_signal(program);
  for (int idle_ticks = 0, busy_ticks = 0; idle_ticks < most_idle_ticks;) {
    const auto before = time_on(CLOCK_PROCESS_CPUTIME_ID);
    std::this_thread::sleep_for(tick);
    if (io::GracePeriod::is_active(io::GracePeriod::Length::unlimited)) {
      idle_ticks = 0;
    } else if (io::GracePeriod::is_active(io::GracePeriod::Length::while_computing) &&
               time_on(CLOCK_PROCESS_CPUTIME_ID) - before >= least_busy_time) {
      idle_ticks = std::max(idle_ticks - 1, 0);
      if (++busy_ticks == ticks_before_note && !waits_silently) {
        say_unless_blocked(program + ": finishing this frame or update to save it" +
                           (noted_signal == SIGINT    ? "; a second Ctrl-C kills at once\n"
                            : noted_signal == SIGTERM ? "; a second SIGTERM kills at once\n"
                                                      : "\n"));
      }
    } else {
      ++idle_ticks;
    }
  }
  if (const std::scoped_lock lock(hooks().mutex); hooks().last_act) hooks().last_act();
  formats::TemporaryPath::remove_all();
  say_unless_blocked(program + ": " +
                     (noted_signal == SIGALRM ? io::OutOfTime().what() : io::Stopped().what()) +
                     '\n');
  _exit(status_after(noted_signal));
}

void set_handler(int signal, void (*handler)(int), unsigned flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags | SA_RESTART);
  sigaction(signal, &action, nullptr);
}

}  // namespace

void catch_signals(std::string program) {
  sem_init(&watchdog_wakeup, 0, 0);
  set_handler(SIGUSR1, [](int) { ++save_signal_count; }, 0);
  try {
    std::thread(watch, std::move(program)).detach();
  } catch (const std::system_error&) {
    return;  // Without a watchdog, the first signal kills.
  }
  for (const int signal : {SIGINT, SIGTERM}) set_handler(signal, note_signal, SA_RESETHAND);
  // Under nohup it stays ignored. It often comes twice, from the terminal and from the shell.
  struct sigaction before{};
  sigaction(SIGHUP, nullptr, &before);
  if (before.sa_handler != SIG_IGN) set_handler(SIGHUP, note_signal, 0);
}

void log_from(std::function<std::vector<std::string>()> take_lines) {
  const std::scoped_lock lock(hooks().mutex);
  hooks().take_lines = std::move(take_lines);
}

void before_sudden_exit(std::function<void()> last_act) {
  const std::scoped_lock lock(hooks().mutex);
  hooks().last_act = std::move(last_act);
}

void set_alarm(double seconds) {
  set_handler(
      SIGALRM, [](int signal) { note_signal(noted_signal != 0 ? noted_signal.load() : signal); },
      0);
  const auto microseconds = static_cast<std::int64_t>(seconds * 1e6);
  const itimerval timer{{}, {microseconds / std::micro::den, microseconds % std::micro::den}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

int status_after(int signal) { return signal == SIGALRM ? out_of_time_status : 128 + signal; }

int save_signals() { return save_signal_count; }

void wait_silently() { waits_silently = true; }

int caught_signal() { return noted_signal; }

void note_signal(int signal) {
  noted_signal = signal;
  sem_post(&watchdog_wakeup);
}

}  // namespace weft::cli
