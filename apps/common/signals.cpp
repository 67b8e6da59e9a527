#include "common/signals.hpp"

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>
#include <atomic>
#include <chrono>
#include <csignal>
#include <ctime>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include "formats/transient.hpp"

namespace weft::cli {
namespace {

std::atomic<int> noted_signal = 0;
std::atomic<Reprieve::Lasts> reprieve = Reprieve::Lasts::not_at_all;
sem_t watchdog_bell;

std::pair<time_t, long> cpu_time(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return {time.tv_sec, time.tv_nsec};
}

/// It counts ticks and not seconds, so the time that a process spends suspended does not count.
[[noreturn]] void watch(clockid_t main_thread, const std::string& last_words) {
  constexpr std::chrono::milliseconds tick(100);
  constexpr int patience = 30;  // Ticks.
  while (sem_wait(&watchdog_bell) != 0) {
  }
  for (int ticks = 0; ticks < patience;) {
    const auto before = cpu_time(main_thread);
    std::this_thread::sleep_for(tick);
    const bool is_spared =
        reprieve == Reprieve::Lasts::however_long ||
        (reprieve == Reprieve::Lasts::while_computing && cpu_time(main_thread) != before);
    ticks = is_spared ? 0 : ticks + 1;
  }
  formats::Transient::remove_all();
  // Stderr may be the very pipe that is blocked.
  if (pollfd stream{STDERR_FILENO, POLLOUT, 0}; poll(&stream, 1, 0) > 0)
    std::ignore = write(STDERR_FILENO, last_words.data(), last_words.size());
  _exit(128 + noted_signal);
}

}  // namespace

void catch_signals(std::string last_words) {
  sem_init(&watchdog_bell, 0, 0);
  clockid_t main_thread{};
  pthread_getcpuclockid(pthread_self(), &main_thread);
  try {
    std::thread(watch, main_thread, std::move(last_words)).detach();
  } catch (const std::system_error&) {
    return;  // With no thread to spare, the first signal kills.
  }
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

int caught_signal() { return noted_signal; }

void note_signal(int signal) {
  noted_signal = signal;
  sem_post(&watchdog_bell);
}

Reprieve::Reprieve(Lasts lasts) : before_(reprieve.exchange(lasts)) {}

Reprieve::~Reprieve() { reprieve = before_; }

}  // namespace weft::cli
