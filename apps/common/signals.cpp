#include "common/signals.hpp"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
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
sem_t watchdog_wakeup;

std::chrono::nanoseconds cpu_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Skips the line if stderr is a blocked pipe.
void say_unless_blocked(const std::string& line) {
  if (pollfd stream{STDERR_FILENO, POLLOUT, 0}; poll(&stream, 1, 0) > 0)
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

/// The watchdog thread. It counts ticks instead of seconds, so that time spent suspended is
/// ignored.
[[noreturn]] void watch(clockid_t main_thread, const std::string& program) {
  constexpr std::chrono::milliseconds tick(100);
  constexpr auto least_busy_time = tick / 20;  // Small, as other programs may share the core.
  constexpr int most_idle_ticks = 30;
  constexpr int ticks_before_note = 10;
  while (sem_wait(&watchdog_wakeup) != 0) {
  }
  for (int idle_ticks = 0, busy_ticks = 0; idle_ticks < most_idle_ticks;) {
    const auto before = cpu_time(main_thread);
    std::this_thread::sleep_for(tick);
    if (io::GracePeriod::is_active(io::GracePeriod::Length::unlimited)) {
      idle_ticks = 0;
    } else if (io::GracePeriod::is_active(io::GracePeriod::Length::while_computing) &&
               cpu_time(main_thread) - before >= least_busy_time) {
      idle_ticks = std::max(idle_ticks - 1, 0);
      if (++busy_ticks == ticks_before_note && !waits_silently) {
        say_unless_blocked(program + ": finishing this frame or update to save it; a second " +
                           (noted_signal == SIGINT ? "Ctrl-C" : "SIGTERM") + " kills at once\n");
      }
    } else {
      ++idle_ticks;
    }
  }
  formats::TemporaryPath::remove_all();
  say_unless_blocked(program + ": interrupted\n");
  _exit(128 + noted_signal);
}

}  // namespace

void catch_signals(std::string program) {
  sem_init(&watchdog_wakeup, 0, 0);
  clockid_t main_thread{};
  pthread_getcpuclockid(pthread_self(), &main_thread);
  try {
    std::thread(watch, main_thread, std::move(program)).detach();
  } catch (const std::system_error&) {
    return;  // Without a watchdog, the first signal kills.
  }
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

void wait_silently() { waits_silently = true; }

int caught_signal() { return noted_signal; }

void note_signal(int signal) {
  noted_signal = signal;
  sem_post(&watchdog_wakeup);
}

}  // namespace weft::cli
