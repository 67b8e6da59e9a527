// The environment `cartpole`, which is step for step Gymnasium's CartPole-v1.
#pragma once

#include <weft/sdk/environment.hpp>
#include <weft/sdk/flat.hpp>
#include <weft/sdk/operations.hpp>

#include <environments/cartpole/physics.hpp>

namespace weft::environments::cartpole {

/// A kernel that steps environment i. Step 0 only begins the first episode.
struct Step {
  Batch batch;
  State* states;
  std::uint64_t seed;
  Index first, step;

  WEFT_KERNEL void operator()(Index i) const {
    State state{};
    if (step > 0) {
      const bool pushes_right = static_cast<const std::int32_t*>(batch.actions)[i] == 1;
      state = states[i].next(pushes_right ? push_force : -push_force);
      batch.rewards[i] = 1;
      batch.terminated[i] =
          magnitude(state.x) > max_x || magnitude(state.angle) > max_angle ? 1 : 0;
      batch.truncated[i] = state.steps == max_steps ? 1 : 0;
    }
    if (step == 0 || batch.terminated[i] != 0 || batch.truncated[i] != 0) {
      state.observe(batch.final_observations, i);
      state = State::initial(random_bits(random_bits(seed, first + i), step));
    }
    state.observe(batch.observations, i);
    states[i] = state;
  }
};

struct CartPoleArguments : EnvironmentArguments {
  static void describe(Schema<CartPoleArguments>& schema);
};

template <Executor Ex>
class CartPole final : public Environment {
 public:
  using Arguments = CartPoleArguments;

  CartPole(Arguments& arguments, Context& context, Ex& ex)
      : Environment(arguments, context, ex), ex_(ex) {}

 private:
  Spaces spaces() override { return {.observation = {4}, .choices = 2}; }
  [[nodiscard]] double step_seconds() const override { return dt; }

  void allocate_state(BufferSet& buffers, Index count) override {
    states_ = buffers.add<State>(count);
  }

  void reset(const Batch& batch) override { advance(batch); }

  void advance(const Batch& batch) override {
    const Step step{batch, states_, seed(), first(), steps()};
    if (pauses_after_end()) {
      for_each_index(ex_, batch.count, PausingAfterEnd<Step>{step}, 8);
    } else {
      for_each_index(ex_, batch.count, step, 8);
    }
  }

  bool roll_out(const Batch& batch, const weft_rollout& rollout) override {
    return try_roll_out(ex_, rollout, Step{batch, states_, seed(), first(), steps()});
  }

  Tensor draw() override {
    State state{};
    ex_.download(&state, states_, sizeof state);
    draw_picture(canvas_, state);
    return canvas_.tensor();
  }

  Ex& ex_;
  State* states_ = nullptr;
  Canvas canvas_;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<CartPole>("cartpole", "An environment: balances a pole on a cart");
}

}  // namespace weft::environments::cartpole
