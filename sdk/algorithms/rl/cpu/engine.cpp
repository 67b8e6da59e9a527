// The engine for processors.
#include <algorithms/rl/cpu/onednn.hpp>
#include <algorithms/rl/cpu/vectors.hpp>
#include <algorithms/rl/operations.hpp>

#include <exception>

namespace weft::rl {
namespace {

/// Its layers run on one thread.
class CpuLane : public EngineOn<CpuExecutor> {
 public:
  using EngineOn::EngineOn;

  void for_each(const Range& range, const Kernel& kernel) override {
    if (const auto* layer = std::get_if<ActivateTanh>(&kernel)) {
      vectors_.add_and_tanh(layer->values, layer->biases, range.y.size(), layer->channels);
    } else {
      EngineOn::for_each(range, kernel);
    }
  }

  void matmul(const Product& product) override {
    if (!vectors_.multiply_if_thin(product)) library().matmul(product);
  }

  std::unique_ptr<Linear> linear(const Layer& layer, Index capacity) override {
    cpu::OneDnn& loaded = library();  // So that a missing one shows before any work is done.
    return layer.is_dense() ? Engine::linear(layer, capacity) : loaded.convolution(layer);
  }

 private:
  cpu::OneDnn& library() {
    if (!library_) library_ = cpu::OneDnn::load();
    return *library_;
  }

  cpu::Vectors vectors_ = cpu::Vectors::with(executor().simd());
  std::unique_ptr<cpu::OneDnn> library_;
};

class CpuEngine final : public CpuLane {
 public:
  CpuEngine(std::unique_ptr<CpuExecutor> ex, const Context& context) : CpuLane(std::move(ex)) {
    for (int i = 0; i < executor().team().size(); ++i) {
      lanes_.push_back(std::make_unique<CpuLane>(std::make_unique<CpuExecutor>(
          context, std::make_unique<SerialTeam>(), executor().simd())));
    }
  }

  [[nodiscard]] Index lanes() const override { return std::ssize(lanes_); }
  Engine& lane(Index which) override { return *lanes_[which]; }

  void on_lanes(Index count, const std::function<void(Index)>& work) override {
    std::vector<std::exception_ptr> failures(count);
    executor().team().run(count, [&](Index which) {
      try {
        work(which);
      } catch (...) {
        failures[which] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

 private:
  std::vector<std::unique_ptr<CpuLane>> lanes_;
};

class NeedsOneDnn final : public Transform {
 public:
  struct Arguments {
    static void describe(Schema<Arguments>& /*schema*/) {}
  };

  NeedsOneDnn(Arguments& /*arguments*/, Context& /*context*/) { cpu::OneDnn::load(); }

  std::vector<Metric> apply() override { return {}; }
};

}  // namespace

void add_onednn_need(Plugin& plugin) {
  plugin.add<NeedsOneDnn>("_needs_onednn", "oneDNN, for ppo and play");
}

std::unique_ptr<Engine> make_engine(std::unique_ptr<CpuExecutor> ex, const Context& context) {
  return std::make_unique<CpuEngine>(std::move(ex), context);
}

}  // namespace weft::rl
