#include <environments/canvas.hpp>
#include <ppo/operations.hpp>

namespace weft::ppo {
namespace {

class CartPole final : public Environment {
 public:
  struct Arguments : EnvironmentArguments {};

  CartPole(Arguments& arguments, Context& context, Engine& engine)
      : Environment(arguments, context, engine), engine_(engine) {}

 private:
  Spaces spaces() override { return {.observation = {4}, .choices = 2}; }
  [[nodiscard]] double step_seconds() const override { return cartpole::dt; }
  [[nodiscard]] Index state_bytes() const override { return sizeof(cartpole::State); }

  void reset(const Batch& batch) override {
    states_ = {engine_.arena(), batch.count};
    advance(batch);
  }

  void advance(const Batch& batch) override {
    engine_.for_each_flat(batch.count,
                          cartpole::Step{batch, states_.data(), seed(), first(), steps()}, 8);
  }

  Tensor draw() override {
    constexpr double scale = 64;  // Pixels in a metre.
    constexpr Index width = 352, height = 128, track = 104;
    const cartpole::State state = engine_.get(states_.data(), 1)[0];
    const auto around = [](double centre, Index reach) {
      return Interval{-reach, reach}.shifted(std::lround(centre));
    };
    const double cart = width / 2.0 + scale * state.x;
    canvas_.clear(width, height, {255, 255, 255});
    canvas_.fill(around(width / 2.0, std::lround(scale * cartpole::farthest)), around(track, 1),
                 {150, 150, 150});
    canvas_.fill(around(cart, 14), around(track, 7), {40, 40, 40});
    for (int along = 0; along < 2 * cartpole::half_length * scale; ++along) {
      canvas_.fill(around(cart + along * std::sin(state.angle), 2),
                   around(track - 5 - along * std::cos(state.angle), 2), {213, 94, 0});
    }
    return canvas_.tensor();
  }

  Engine& engine_;
  Buffer<cartpole::State> states_;
  Canvas canvas_;
};

}  // namespace

void add_cartpole(Operations<Engine> operations) {
  operations.add<CartPole>("cartpole", "An environment: balances a pole on a cart");
}

}  // namespace weft::ppo
