// The environment `cartpole`, which is step for step Gymnasium's CartPole-v1.
#pragma once

#include <weft/sdk/environment.hpp>
#include <weft/sdk/flat.hpp>
#include <weft/sdk/operations.hpp>

#include <environments/cartpole/physics.hpp>

namespace weft::environments::cartpole {

/// A structure of arrays, so that a vector takes neighbouring environments.
struct States {
  double* coordinates = nullptr;  ///< Four rows, with a column for each environment.
  int* steps = nullptr;
  Index count = 0;

  [[nodiscard]] WEFT_KERNEL State load(Index i) const {
    const double* own = coordinates + i;
    return {own[0], own[count], own[2 * count], own[3 * count], steps[i]};
  }

  WEFT_KERNEL void store(const State& state, Index i) const {
    double* own = coordinates + i;
    own[0] = state.x;
    own[count] = state.velocity;
    own[2 * count] = state.angle;
    own[3 * count] = state.angular_velocity;
    steps[i] = state.steps;
  }
};

/// What the kernels of one step share. Each is called with the index of an environment.
struct Step {
  Batch batch;
  States states;
  std::uint64_t seed;
  Index first, step;
  int pauses_after_end;  ///< 1 or 0
};

/// Takes the action. It has no branch, so that it vectorises: a paused environment moves for no
/// time.
struct Move : Step {
  WEFT_KERNEL void operator()(Index i) const {
    const int moves = 1 - (pauses_after_end & (batch.terminated[i] | batch.truncated[i]));
    const bool pushes_right = static_cast<const std::int32_t*>(batch.actions)[i] == 1;
    const State state = states.load(i).after(moves, pushes_right ? push_force : -push_force);
    states.store(state, i);
    state.observe(batch.observations, i);
    batch.rewards[i] = static_cast<float>(moves);
    const double excess = greater(magnitude(state.x) - max_x, magnitude(state.angle) - max_angle);
    batch.terminated[i] = excess > 0 ? 1 : 0;
    batch.truncated[i] = state.steps == max_steps ? 1 : 0;
  }
};

/// Begins an episode where one has ended, and everywhere in step 0.
struct Restart : Step {
  static constexpr bool vectorises_itself = true;
  static constexpr bool baseline_only = true;

  WEFT_KERNEL void operator()(Index i) const {
    if (step > 0 && (batch.terminated[i] | batch.truncated[i]) == 0) return;
    states.load(i).observe(batch.final_observations, i);
    const State state = State::initial(random_bits(random_bits(seed, first + i), step));
    states.store(state, i);
    state.observe(batch.observations, i);
  }
};

struct MoveAndRestart : Step {
  WEFT_KERNEL void operator()(Index i) const {
    Move{*this}(i);
    Restart{*this}(i);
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
    states_ = {buffers.add<double>(4, count), buffers.add<int>(count), count};
  }

  [[nodiscard]] Step step_of(const Batch& batch) const {
    return {batch, states_, seed(), first(), steps(), pauses_after_end() ? 1 : 0};
  }

  void reset(const Batch& batch) override {
    for_each_index(ex_, batch.count, Restart{step_of(batch)});
  }

  void advance(const Batch& batch) override {
    if constexpr (Ex::shares_host_memory) {
      for_each_index(ex_, batch.count, Move{step_of(batch)}, 2);
      reset(batch);
    } else {
      for_each_index(ex_, batch.count, MoveAndRestart{step_of(batch)});  // It saves a launch.
    }
  }

  bool roll_out(const Batch& batch, const weft_rollout& rollout) override {
    return try_roll_out(ex_, rollout, MoveAndRestart{step_of(batch)});
  }

  Tensor draw() override {
    State state{};
    download_all(ex_, std::array{Transfer{&state.x, states_.coordinates, sizeof state.x},
                                 Transfer{&state.angle, states_.coordinates + 2 * states_.count,
                                          sizeof state.angle}});
    draw_picture(canvas_, state);
    return canvas_.tensor();
  }

  Ex& ex_;
  States states_;
  Canvas canvas_;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<CartPole>("cartpole", "An environment: balances a pole on a cart");
}

}  // namespace weft::environments::cartpole
