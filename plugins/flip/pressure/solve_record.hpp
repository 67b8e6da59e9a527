// The scalars of a linear solve that runs in every sub-step, and its last number of iterations.
#pragma once

#include <numerics/linear/conjugate_gradient.hpp>

namespace weft::flip {

class SolveRecord {
 public:
  explicit SolveRecord(Arena& arena) : state_(arena, 1) {}

  [[nodiscard]] linear::Start start(const linear::Stopping& stopping) const {
    return {state_.data(), stopping};
  }

  /// As linear::solve(), after the kernel that start() finishes. A solve takes about as many
  /// iterations as it did the last time.
  template <Executor Ex, class System, class... Measure>
  linear::CgState solve(Ex& ex, System& system, const Measure&... measure) {
    const linear::CgState outcome =
        linear::solve(ex, system, state_.data(), last_iterations_ + 1, measure...);
    last_iterations_ = outcome.iterations;
    return outcome;
  }

 private:
  Buffer<linear::CgState> state_;
  Index last_iterations_ = 3;
};

}  // namespace weft::flip
