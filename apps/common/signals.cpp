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

#include "files/transient.hpp"

namespace weft::cli {
namespace {

std::atomic<int> noted_signal = 0;
std::atomic<Reprieve::Lasts> reprieve = Reprieve::Lasts::not_at_all;
std::atomic<bool> waits_silently = false;
sem_t watchdog_bell;

std::chrono::nanoseconds cpu_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Stderr may be the very pipe that is blocked.
void say_unless_blocked(const std::string& line) {
  if (pollfd stream{STDERR_FILENO, POLLOUT, 0}; poll(&stream, 1, 0) > 0)
    std::ignore = write(STDERR_FILENO, line.data(), line.size());
}

/// It counts ticks and not seconds, so the time that a process spends suspended does not count.
[[noreturn]] void watch(clockid_t main_thread, const std::string& program) {
  constexpr std::chrono::milliseconds tick(100);
  constexpr auto fair_share = tick / 20;  // It is small, as other programs may share the core.
  constexpr int patience = 30;            // Ticks.
  constexpr int silence = 10;             // Ticks.
  while (sem_wait(&watchdog_bell) != 0) {
  }
  for (int idle_ticks = 0, busy_ticks = 0; idle_ticks < patience;) {
    const auto before = cpu_time(main_thread);
    std::this_thread::sleep_for(tick);
    if (reprieve == Reprieve::Lasts::however_long) {
      idle_ticks = 0;
    } else if (reprieve == Reprieve::Lasts::while_computing &&
               cpu_time(main_thread) - before >= fair_share) {
      idle_ticks = std::max(idle_ticks - 1, 0);
      if (++busy_ticks == silence && !waits_silently) {
        say_unless_blocked(program + ": finishing this frame or update to save it; a second " +
                           (noted_signal == SIGINT ? "Ctrl-C" : "SIGTERM") + " kills at once\n");
      }
    } else {
      ++idle_ticks;
    }
  }
  formats::Transient::remove_all();
  say_unless_blocked(program + ": interrupted\n");
  _exit(128 + noted_signal);
}

}  // namespace

void catch_signals(std::string program) {
  sem_init(&watchdog_bell, 0, 0);
  clockid_t main_thread{};
  pthread_getcpuclockid(pthread_self(), &main_thread);
  try {
    std::thread(watch, main_thread, std::move(program)).detach();
  } catch (const std::system_error&) {
    return;  // With no thread to spare, the first signal kills.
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
  sem_post(&watchdog_bell);
}

Reprieve::Reprieve(Lasts lasts) : before_(reprieve.exchange(lasts)) {}

Reprieve::~Reprieve() { reprieve = before_; }

}  // namespace weft::cli
