// `flip`, on any executor.
#pragma once

#include <weft/sdk/plugin.hpp>

#include <algorithms/flip/solver.hpp>

namespace weft::flip {

template <Executor Ex>
class MakerOn final : public LiquidMaker {
 public:
  explicit MakerOn(std::unique_ptr<Ex> ex) : ex_(std::move(ex)) {}

  Arena& arena() override { return ex_->arena(); }

  std::unique_ptr<Liquid> make(const Scene& scene, const Partition& planes,
                               const State<ChannelViews>& particles) override {
    return std::make_unique<LiquidOn<Ex>>(*ex_, scene, planes, particles);
  }

 private:
  std::unique_ptr<Ex> ex_;
};

void add_operations(Plugin& plugin, const ExecutorFactory<LiquidMaker>& make_maker);

template <Executor Ex>
void add_operations(Plugin& plugin, const ExecutorFactory<Ex>& make_executor) {
  add_operations(plugin, ExecutorFactory<LiquidMaker>([make_executor](Context& context) {
                   return std::make_unique<MakerOn<Ex>>(make_executor(context));
                 }));
}

}  // namespace weft::flip
