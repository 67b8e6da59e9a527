// The engine for processors.
#include <ppo/cpu/onednn.hpp>
#include <ppo/cpu/vectors.hpp>
#include <ppo/operations.hpp>

#include <exception>
#include <list>

namespace weft::ppo {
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
  CpuEngine(CpuExecutor& ex, const Context& context) : CpuLane(ex, context) {
    for (int i = 0; i < ex.team().size(); ++i) {
      CpuExecutor& own =
          executors_.emplace_back(context, std::make_unique<SerialTeam>(), ex.simd());
      lanes_.push_back(std::make_unique<CpuLane>(own, context));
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
  std::list<CpuExecutor> executors_;
  std::vector<std::unique_ptr<CpuLane>> lanes_;
};

class NeedsOneDnn final : public Transform {
 public:
  struct Arguments {
    static void describe(Schema<Arguments>& /*schema*/) {}
  };

  NeedsOneDnn(Arguments& /*arguments*/, Context& /*context*/, Engine& /*engine*/) {}

  std::vector<Metric> apply() override { return {}; }
};

}  // namespace

void add_operations(Operations<CpuExecutor> operations) {
  Operations<Engine> engines = operations.behind<Engine, CpuEngine>();
  ppo::add_operations(std::as_const(engines));
  Plugin::Entry& entry = engines.add<NeedsOneDnn>("_needs_onednn", "");
  entry.dependency = "oneDNN, for ppo and play";
  entry.load_dependency = [] { cpu::OneDnn::load(); };
}

}  // namespace weft::ppo
