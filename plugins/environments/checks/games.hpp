// Steps an environment through its ports, as a stranger's trainer would.
#pragma once

#include "check/support/runner.hpp"

namespace weft::test {

class Games {
 public:
  Games(const Runner& runner, const std::string& environment, Index count, Options options = {},
        bool draws = false)
      : actions(count) {
    options.insert(options.end(), {{"environments", count}, {"steps", 0}});
    simulator_ = runner.backends.create(environment, options, runner.placement);
    simulator_->port("actions") = Tensor(actions.data(), {count});
    simulator_->data("picture").is_wanted = draws;
    simulator_->start();
    simulator_->publish();
  }

  /// For an environment that can go on from a saved state.
  void start_from(const Data& state) {
    simulator_->data("start-from") = state;
    simulator_->start();
    simulator_->publish();
  }

  /// An output that is up to date only after publish().
  [[nodiscard]] const Data& published(const char* port) {
    simulator_->publish();
    return simulator_->data(port);
  }

  [[nodiscard]] std::vector<std::uint8_t> picture() {
    const Tensor& image = published("picture").tensor;
    return {image.data<std::uint8_t>(), image.data<std::uint8_t>() + image.size()};
  }

  void step() { simulator_->step(); }

  /// Environment i's part of an output.
  template <class T = float>
  [[nodiscard]] std::span<const T> of(const char* port, Index i) const {
    const Tensor& all = simulator_->port(port);
    return {all.data<T>() + i * all.stride(0), static_cast<std::size_t>(all.stride(0))};
  }

  [[nodiscard]] bool has(const char* flag, Index i) const {
    return of<std::uint8_t>(flag, i)[0] != 0;
  }
  [[nodiscard]] bool has_ended(Index i) const {
    return has("terminated", i) || has("truncated", i);
  }

  std::vector<std::int32_t> actions;

 private:
  std::unique_ptr<Operation> simulator_;
};

}  // namespace weft::test
