// The physics of a pole on a cart (Barto, Sutton and Anderson, 1983).
#pragma once

#include <weft/sdk/random.hpp>

#include <environments/canvas.hpp>

#include <numbers>

namespace weft::environments::cartpole {

inline constexpr double gravity = 9.8, pole_mass = 0.1, total_mass = 1.1, half_length = 0.5;
inline constexpr double push_force = 10, dt = 0.02;
inline constexpr double max_x = 2.4, max_angle = 12 * 2 * std::numbers::pi / 360;
inline constexpr int max_steps = 500;

// An episode ends when the pole passes `max_angle`, and up to there these Taylor series are exact
// to rounding. They are several times as quick as the C library, and the same on every machine.

WEFT_KERNEL inline double small_sine(double x) {
  const double s = x * x;
  const double tail = 1.0 / 362880 - s * (1.0 / 39916800);
  return x - x * s * (1.0 / 6 - s * (1.0 / 120 - s * (1.0 / 5040 - s * tail)));
}

WEFT_KERNEL inline double small_cosine(double x) {
  const double s = x * x;
  const double tail = 1.0 / 40320 - s * (1.0 / 3628800 - s * (1.0 / 479001600));
  return 1 - s * (1.0 / 2 - s * (1.0 / 24 - s * (1.0 / 720 - s * tail)));
}

struct State {
  double x, velocity, angle, angular_velocity;
  int steps;

  /// The values are drawn as floats, so that the first observation holds the exact state.
  WEFT_KERNEL static State initial(std::uint64_t seed) {
    const auto draw = [seed](int i) {
      return static_cast<double>(0.1F * random_unit(seed, i) - 0.05F);
    };
    return {draw(0), draw(1), draw(2), draw(3), 0};
  }

  /// The state after `count` explicit Euler steps, which is 1 or 0.
  [[nodiscard]] WEFT_KERNEL State after(int count, double force) const {
    const double time = count * dt;
    const double sine = small_sine(angle);
    const double cosine = small_cosine(angle);
    // Multiplying by the inverse of the mass is several times as fast as dividing by the mass.
    constexpr double inverse_mass = 1 / total_mass;
    constexpr double mass_ratio = pole_mass * inverse_mass;
    const double q = force * inverse_mass +
                     mass_ratio * half_length * angular_velocity * angular_velocity * sine;
    const double angular_acceleration =
        (gravity * sine - cosine * q) / (half_length * (4.0 / 3 - mass_ratio * cosine * cosine));
    const double acceleration = q - mass_ratio * half_length * angular_acceleration * cosine;
    return {x + time * velocity, velocity + time * acceleration, angle + time * angular_velocity,
            angular_velocity + time * angular_acceleration, steps + count};
  }

  WEFT_KERNEL void observe(void* observations, Index i) const {
    float* to = static_cast<float*>(observations) + 4 * i;
    to[0] = static_cast<float>(x);
    to[1] = static_cast<float>(velocity);
    to[2] = static_cast<float>(angle);
    to[3] = static_cast<float>(angular_velocity);
  }
};

/// Draws the track, the cart and the pole.
void draw_picture(Canvas& canvas, const State& state);

}  // namespace weft::environments::cartpole
