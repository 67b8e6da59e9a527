// A pole on a cart (Barto, Sutton and Anderson, 1983), step for step Gymnasium's CartPole-v1.
#pragma once

#include <weft/sdk/environment.hpp>
#include <weft/sdk/random.hpp>

#include <ppo/flat.hpp>

#include <numbers>

namespace weft::ppo::cartpole {

inline constexpr double gravity = 9.8, pole_mass = 0.1, total_mass = 1.1, half_length = 0.5;
inline constexpr double push = 10, dt = 0.02;
inline constexpr double farthest = 2.4, steepest = 12 * 2 * std::numbers::pi / 360;
inline constexpr Index longest = 500;

struct State {
  double x, velocity, angle, spin;
  Index steps;

  /// Floats, so that the first observation tells the whole state.
  WEFT_KERNEL static State fresh(std::uint64_t seed) {
    const auto draw = [seed](int i) {
      return static_cast<double>(0.1F * random_unit(seed, i) - 0.05F);
    };
    return {draw(0), draw(1), draw(2), draw(3), 0};
  }

  /// By Euler's explicit rule.
  [[nodiscard]] WEFT_KERNEL State after(double force) const {
    const double sine = std::sin(angle);
    const double cosine = std::cos(angle);
    const double q = (force + pole_mass * half_length * spin * spin * sine) / total_mass;
    const double spin_rate = (gravity * sine - cosine * q) /
                             (half_length * (4.0 / 3 - pole_mass * cosine * cosine / total_mass));
    const double acceleration = q - pole_mass * half_length * spin_rate * cosine / total_mass;
    return {x + dt * velocity, velocity + dt * acceleration, angle + dt * spin,
            spin + dt * spin_rate, steps + 1};
  }

  WEFT_KERNEL void observe(void* observations, Index i) const {
    float* to = static_cast<float*>(observations) + 4 * i;
    to[0] = static_cast<float>(x);
    to[1] = static_cast<float>(velocity);
    to[2] = static_cast<float>(angle);
    to[3] = static_cast<float>(spin);
  }
};

/// Flat. Step 0 only begins the episodes.
struct Step {
  Batch batch;
  State* states;
  std::uint64_t seed;
  Index first, step;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = flat(x, y);
    State state{};
    if (step > 0) {
      state =
          states[i].after(static_cast<const std::int32_t*>(batch.actions)[i] == 1 ? push : -push);
      batch.rewards[i] = 1;
      batch.terminated[i] =
          magnitude(state.x) > farthest || magnitude(state.angle) > steepest ? 1 : 0;
      batch.truncated[i] = state.steps == longest ? 1 : 0;
    }
    if (step == 0 || batch.terminated[i] != 0 || batch.truncated[i] != 0) {
      state.observe(batch.final_observations, i);
      state = State::fresh(random_bits(random_bits(seed, first + i), step));
    }
    state.observe(batch.observations, i);
    states[i] = state;
  }
};

}  // namespace weft::ppo::cartpole
