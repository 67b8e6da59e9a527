// `flip`, on any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <flip/solver.hpp>

namespace weft::flip {

template <Executor Ex>
class MakerOn final : public LiquidMaker {
 public:
  MakerOn(Ex& ex, const Context& /*context*/) : ex_(ex) {}

  Arena& arena() override { return ex_.arena(); }

  std::unique_ptr<Liquid> make(const Scene& scene, const Partition& planes,
                               const State<ChannelViews>& particles) override {
    return std::make_unique<LiquidOn<Ex>>(ex_, scene, planes, particles);
  }

 private:
  Ex& ex_;
};

void add_operations(Operations<LiquidMaker> operations);

template <Executor Ex>
void add_operations(Operations<Ex> operations) {
  add_operations(operations.template behind<LiquidMaker, MakerOn<Ex>>());
}

}  // namespace weft::flip
