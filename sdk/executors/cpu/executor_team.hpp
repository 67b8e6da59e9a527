// The threads of an executor as a team, which its backend can lend to the family cpu.
#pragma once

#include <executors/cpu/executor.hpp>
#include <executors/cpu/lending.hpp>

#include <memory>
#include <utility>

namespace weft {

/// Whether an executor's kernels can call any function of the host.
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION)
template <class Ex>
inline constexpr bool runs_on_host = std::is_same_v<Ex, CpuExecutor>;
#else
template <class Ex>
inline constexpr bool runs_on_host = Ex::shares_host_memory && !requires(Ex& ex) { ex.device(); };
#endif

/// Runs each task as a row of for_each().
template <Executor Ex>
class ExecutorTeam final : public Team {
 public:
  ExecutorTeam(std::shared_ptr<Ex> ex, int threads) : ex_(std::move(ex)), threads_(threads) {}

  [[nodiscard]] int size() const override { return threads_; }

  void run(Index count, const std::function<void(Index)>& task) override {
    constexpr Index worth_a_thread = Index{1} << 24;
    if (count > 0)
      ex_->for_each({.x = {0, 1}, .y = {0, count}, .cost = worth_a_thread}, Row{&task});
  }

 private:
  struct Row {
    const std::function<void(Index)>* task;

    void operator()(Index /*x*/, Index y, Index /*plane*/) const { (*task)(y); }
  };

  std::shared_ptr<Ex> ex_;
  int threads_;
};

template <Executor Ex>
LentTeam team_of(std::shared_ptr<Ex> ex, int threads) {
  return {std::make_shared<ExecutorTeam<Ex>>(std::move(ex), threads)};
}

inline LentTeam team_of(const std::shared_ptr<CpuExecutor>& ex, int /*threads*/) {
  return {{ex, &ex->team()}, ex->simd()};
}

}  // namespace weft
