// The threads behind a CPU executor.
#pragma once

#include <weft/tensor.hpp>

#include <functional>

namespace weft {

class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  [[nodiscard]] virtual int size() const = 0;

  /// Calls task(0) to task(count - 1) on any threads, and returns when all have ended. Tasks do not
  /// throw, and do not wait for each other.
  virtual void run(Index count, const std::function<void(Index)>& task) = 0;
};

/// The calling thread alone.
class SerialTeam final : public Team {
 public:
  [[nodiscard]] int size() const override { return 1; }
  void run(Index count, const std::function<void(Index)>& task) override {
    for (Index i = 0; i < count; ++i) task(i);
  }
};

}  // namespace weft
