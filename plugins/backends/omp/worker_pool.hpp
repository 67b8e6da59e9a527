// OpenMP threads that help one caller with its steps.
//
// A parallel region ends in a barrier, which waits even for a thread that has had no core since the
// region began. So the workers stay in their region for good, and the caller stays outside it. All
// claim tasks from a counter, and the caller waits only for tasks that a worker has claimed.
#pragma once

#include <weft/tensor.hpp>

#include <semaphore.h>
#include <atomic>
#include <functional>

#include "backoff.hpp"

namespace weft::omp {

/// Its threads never end, so a pool must never be destroyed.
class WorkerPool {
 public:
  WorkerPool();

  /// Team::run() on the calling thread and up to `workers` others. One caller at a time.
  void run(int workers, Index count, const std::function<void(Index)>& task) noexcept;

 private:
  void start_workers(int count);
  bool count_one_more_awake(int most);
  void wait_for_workers();

  [[noreturn]] void serve();
  void poll_for_tasks();
  void run_claimed_tasks();

  // The caller's own.
  int started_ = 0;
  Backoff backoff_;

  // The step. The caller takes tasks from the front and the workers from the back, so that rows
  // tend to stay in one core's cache. A worker may read the step only after it has claimed a task.
  alignas(64) std::atomic<Index> unclaimed_ = 0;
  std::atomic<Index> back_ = 0;
  const std::function<void(Index)>* task_ = nullptr;

  // Its end.
  alignas(64) std::atomic<Index> unfinished_ = 0;  ///< The caller counts as one more task.
  std::atomic<Duration::rep> worked_ = 0, preempted_ = 0;
  sem_t finished_{};  ///< Posted if a worker is the last to finish.

  alignas(64) std::atomic<int> awake_ = 0;
  std::atomic<int> most_awake_ = 0;
  sem_t wakeups_{};
};

}  // namespace weft::omp
