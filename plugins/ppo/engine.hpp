// An executor with its type forgotten, so that the trainer and the environments are compiled once.
#pragma once

#include <numerics/linear/matmul.hpp>
#include <weft/sdk/memory/memory.hpp>

#include <environments/cartpole/cartpole.hpp>
#include <environments/pong/pong_pixels.hpp>
#include <ppo/trainer/learner_kernels.hpp>
#include <ppo/trainer/moments.hpp>

#include <functional>
#include <variant>

namespace weft::ppo {

using Kernel =
    std::variant<GatherFeatures, GatherPixels<>, GatherPixels<4>, ActivateTanh, ActivateLinear,
                 Derive, Unfold, Fold, Add, Act, KeepValues, Record, EstimateAdvantages, Shuffle,
                 ClippedLoss, SgdStep, AdamStep, cartpole::Step, pong::Play, pong::ShowState,
                 pong::ShowPixels<84>, pong::ShowPixels<42>>;

/// A layer's weighted sums, without its biases, on any number of samples up to a capacity.
class Linear {
 public:
  Linear() = default;
  Linear(const Linear&) = delete;
  Linear& operator=(const Linear&) = delete;
  virtual ~Linear() = default;

  virtual void forward(const float* input, const float* weights, float* output, Index count) = 0;

  /// These two follow a forward() on the same samples, in this order.
  virtual void derive_weights(const float* input, const float* deltas, float* gradient,
                              Index count) = 0;
  virtual void derive_input(const float* weights, const float* deltas, float* input_deltas,
                            Index count) = 0;
};

class Engine : public Memory {
 public:
  virtual void for_each(const Range& range, const Kernel& kernel) = 0;
  virtual void matmul(const Product& product) = 0;

  /// One for each row of the table's range.
  virtual std::vector<Moments> moments(const Table& table) = 0;

  virtual double sum_of_squares(const float* values, Index count) = 0;

  /// By matrix products, unless the engine has something better.
  virtual std::unique_ptr<Linear> linear(const Layer& layer, Index capacity);

  // Processors each take some of a batch through the whole network, in their own cache. Such a lane
  // is an engine on the same memory. A GPU is one lane.

  [[nodiscard]] virtual Index lanes() const { return 1; }
  virtual Engine& lane(Index /*which*/) { return *this; }

  /// Calls work(0) to work(count - 1) at once.
  virtual void on_lanes(Index /*count*/, const std::function<void(Index)>& work) { work(0); }

  /// For a flat kernel. `cost` is as in a Range.
  void for_each_flat(Index count, const Kernel& kernel, Index cost = 1) {
    for (const Range& range : flat_ranges(count, flat_width, cost)) {
      if (!range.y.empty()) for_each(range, kernel);
    }
  }
};

template <Executor Ex>
class EngineOn : public MemoryOf<Ex, Engine> {
 public:
  EngineOn(Ex& ex, const Context& /*context*/) : MemoryOf<Ex, Engine>(ex) {}

  void for_each(const Range& range, const Kernel& kernel) override {
    std::visit([&](const auto& one) { this->executor().for_each(range, one); }, kernel);
  }

  void matmul(const Product& product) override { weft::matmul(this->executor(), product); }

  std::vector<Moments> moments(const Table& table) override {
    return reduce_rows(this->executor(), table.range(), AddMoments{}, table);
  }

  double sum_of_squares(const float* values, Index count) override {
    return reduce(this->executor(), flat_ranges(count, flat_width), Sum{}, Square{values});
  }
};

}  // namespace weft::ppo
