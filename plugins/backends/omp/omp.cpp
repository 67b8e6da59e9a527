// The backend `omp`: lends OpenMP's threads.
#include <executors/cpu/lending.hpp>
#include <weft/sdk/range.hpp>

#include <omp.h>
#include <pthread.h>
#include <cstdlib>
#include <mutex>

#include "worker_pool.hpp"

namespace weft::omp {
namespace {

/// The process's pools: one for each step that has ever run at the same time as the others.
class Pools {
 public:
  /// The child of a fork has none of the threads, and starts with no pools.
  static Pools& instance() {
    static Pools* pools = [] {
      pthread_atfork(nullptr, nullptr, [] { pools = new Pools{pools}; });
      return new Pools{nullptr};
    }();
    return *pools;
  }

  WorkerPool& take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return *new WorkerPool;
    WorkerPool& pool = *idle_.back();
    idle_.pop_back();
    return pool;
  }

  void give_back(WorkerPool& pool) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&pool);
  }

 private:
  explicit Pools(const Pools* parents) : parents_(parents) {}

  [[maybe_unused]] const Pools* parents_;  // Keeps leak checkers quiet after a fork.
  std::mutex mutex_;
  std::vector<WorkerPool*> idle_;
};

/// Inside a region of the host's, OpenMP's rule on nesting decides whether more threads may run.
bool may_nest() { return omp_get_active_level() < omp_get_max_active_levels(); }

class OpenMpTeam final : public Team {
 public:
  explicit OpenMpTeam(int threads) : threads_(threads) {}

  [[nodiscard]] int size() const override { return threads_; }

  void run(Index count, const std::function<void(Index)>& task) override {
    if (count <= 1 || threads_ == 1 || !may_nest()) return SerialTeam().run(count, task);
    WorkerPool& pool = Pools::instance().take();
    pool.run(threads_ - 1, count, task);
    Pools::instance().give_back(pool);
  }

 private:
  int threads_;
};

int thread_count(int requested, int cores) {
  int usual = omp_get_max_threads();
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    usual = lesser(cores > 0 ? cores : usual, omp_get_num_procs());
  }
  return lesser(requested > 0 ? requested : usual, omp_get_thread_limit());
}

}  // namespace
}  // namespace weft::omp

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "omp";
  plugin.summary = "OpenMP threads, with vector instructions chosen at run time";
  plugin.aliases = {"openmp"};
  plugin.rank = 20;
  plugin.threads = omp::thread_count;
  plugin.probe = [] {
    return std::vector{concat(processor_name(), ", ", omp_get_num_procs(), " cores, ",
                              to_string(choose_simd()), " vectors")};
  };
  lend_team(plugin, [](const Context& context) {
    return LentTeam{std::make_shared<omp::OpenMpTeam>(context.threads())};
  });
}
