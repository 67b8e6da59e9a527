#include "worker_pool.hpp"

#include <omp.h>
#include <unistd.h>
#include <ctime>
#include <system_error>
#include <thread>

namespace weft::omp {
namespace {

using namespace std::chrono_literals;

/// How long a thread polls before it sleeps. Waking it would take about a twentieth of this.
constexpr Duration polling_time = 1ms;

void wait_for(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {  // A signal interrupts it.
  }
}

/// A clock that runs while the calling thread has no core. It takes a system call to read, so it
/// may be a little behind.
Duration time_off_core(Clock::time_point now) {
  thread_local Clock::time_point last_read;
  thread_local Duration off_core;
  if (now - last_read > 100us) {
    timespec on_core{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &on_core);
    last_read = now;
    off_core = now.time_since_epoch() - on_core.tv_sec * 1s - on_core.tv_nsec * 1ns;
  }
  return off_core;
}

}  // namespace

WorkerPool::WorkerPool() {
  sem_init(&finished_, 0, 0);
  sem_init(&wakeups_, 0, 0);
}

void WorkerPool::run(int workers, Index count, const std::function<void(Index)>& task) noexcept {
  const int allowed = backoff_.allowed(workers, Clock::now());
  const auto useful = static_cast<int>(std::min<Index>(allowed, count - 1));
  if (most_awake_ != allowed) most_awake_ = allowed;
  if (useful == 0) {
    for (Index i = 0; i < count; ++i) task(i);
    return;
  }

  task_ = &task;
  back_.store(count, std::memory_order_relaxed);
  unfinished_.store(count + 1, std::memory_order_relaxed);
  unclaimed_ = count;
  if (started_ < useful) start_workers(workers - started_);
  while (count_one_more_awake(useful)) sem_post(&wakeups_);

  Index front = 0;
  while (unclaimed_-- > 0) task(front++);
  const Clock::time_point done = Clock::now();
  if (unfinished_.fetch_sub(front + 1) > front + 1) wait_for_workers();

  const Clock::time_point now = Clock::now();
  const Duration stalled = std::min(now - done, Duration(preempted_.exchange(0)));
  backoff_.record(allowed, Duration(worked_.exchange(0)), stalled, now);
}

// The region gets a primary thread of its own, so that the caller is in none of its barriers. Under
// OMP_PROC_BIND that thread has the caller's place, and so must not work.
void WorkerPool::start_workers(int count) {
  const int idle = omp_get_proc_bind() == omp_proc_bind_false ? 0 : 1;
  const auto open_region = [=, this] {
#pragma omp parallel num_threads(count + idle)
    {
      while (omp_get_thread_num() < idle) pause();
      serve();
    }
  };
  started_ += count;
  try {
    std::thread(open_region).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the caller works alone.
  }
}

bool WorkerPool::count_one_more_awake(int most) {
  int awake = awake_;
  while (awake < most && !awake_.compare_exchange_weak(awake, awake + 1)) {
  }
  return awake < most;
}

void WorkerPool::wait_for_workers() {
  const Clock::time_point deadline = Clock::now() + polling_time;
  while (Clock::now() < deadline) {
    if (sem_trywait(&finished_) == 0) return;
  }
  wait_for(finished_);
}

void WorkerPool::serve() {
  for (;;) {
    wait_for(wakeups_);
    // A step that began just as this worker stopped polling has woken nobody in its place.
    do {
      poll_for_tasks();
      --awake_;
    } while (unclaimed_ > 0 && count_one_more_awake(most_awake_));
  }
}

// A worker that shares its core yields it between steps, where nobody waits for the worker.
void WorkerPool::poll_for_tasks() {
  Clock::time_point deadline = Clock::now() + polling_time;
  while (awake_ <= most_awake_) {
    if (unclaimed_ > 0) {
      run_claimed_tasks();
      deadline = Clock::now() + polling_time;
    } else if (Clock::now() < deadline) {
      std::this_thread::yield();
    } else {
      return;
    }
  }
}

void WorkerPool::run_claimed_tasks() {
  const Clock::time_point start = Clock::now();
  const Duration off_core = time_off_core(start);
  Index claimed = 0;
  for (; unclaimed_-- > 0; ++claimed) (*task_)(--back_);
  if (claimed == 0) return;

  const Clock::time_point end = Clock::now();
  const Duration preempted = std::clamp(time_off_core(end) - off_core, Duration{}, end - start);
  worked_ += (end - start - preempted).count();
  preempted_ += preempted.count();
  if (unfinished_.fetch_sub(claimed) == claimed) sem_post(&finished_);
}

}  // namespace weft::omp
