// Threads for the host's share of a GPU's work, such as staging one transfer.
#pragma once

#include <weft/sdk/range.hpp>
#include <weft/sdk/team.hpp>

#include <executors/cpu/allowed_cores.hpp>

#include <atomic>
#include <thread>
#include <vector>

namespace weft {

/// Its threads start when they are first needed, and poll until the team is destroyed. So a team
/// should live only as long as it has work.
class TemporaryTeam final : public Team {
 public:
  /// `cores` is this rank's share of the machine's, or 0 for all.
  explicit TemporaryTeam(int cores) : cores_(cores) {}
  ~TemporaryTeam() override {
    is_ending_ = true;
    for (std::thread& helper : helpers_) helper.join();
  }

  /// Eight threads copy as fast as PCIe 5 carries the bytes.
  [[nodiscard]] int size() const override { return lesser(allowed_cores(cores_), 8); }

  // The caller waits only for tasks that a helper has claimed, and not for one that has no core.
  void run(Index count, const std::function<void(Index)>& task) override {
    if (count > 1 && helpers_.empty()) start_helpers();
    task_ = &task;
    unfinished_ = count;
    unclaimed_ = count;
    run_unclaimed_tasks();
    while (unfinished_ > 0) std::this_thread::yield();
  }

 private:
  void start_helpers() {
    for (int i = size(); i > 1; --i) {
      helpers_.emplace_back([this] {
        for (; !is_ending_; std::this_thread::yield()) {
          if (unclaimed_ > 0) run_unclaimed_tasks();
        }
      });
    }
  }

  void run_unclaimed_tasks() {
    for (Index left = unclaimed_--; left > 0; left = unclaimed_--) {
      (*task_)(left - 1);
      --unfinished_;
    }
  }

  int cores_;
  const std::function<void(Index)>* task_ = nullptr;  // A helper reads it only after a claim.
  std::atomic<Index> unclaimed_ = 0, unfinished_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace weft
