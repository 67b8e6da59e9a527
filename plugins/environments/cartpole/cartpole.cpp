// CartPole's host code: its options and its picture.
#include <environments/cartpole/cartpole.hpp>

namespace weft::environments::cartpole {

// It is defined here so that it is compiled once, and not for each family.
void CartPoleArguments::describe(Schema<CartPoleArguments>& schema) {
  EnvironmentArguments::describe(schema);
  declare_autoreset(schema);
}

void draw_picture(Canvas& canvas, const State& state) {
  constexpr double scale = 64;  // Pixels in a metre.
  constexpr Index width = 352, height = 128, track = 104;
  const auto around = [](double centre, Index radius) {
    return Interval{-radius, radius}.shifted(std::lround(centre));
  };
  const double cart = width / 2.0 + scale * state.x;
  canvas.clear(width, height, {255, 255, 255});
  canvas.fill(around(width / 2.0, std::lround(scale * max_x)), around(track, 1), {150, 150, 150});
  canvas.fill(around(cart, 14), around(track, 7), {40, 40, 40});
  for (int along = 0; along < 2 * half_length * scale; ++along) {
    canvas.fill(around(cart + along * std::sin(state.angle), 2),
                around(track - 5 - along * std::cos(state.angle), 2), {213, 94, 0});
  }
}

}  // namespace weft::environments::cartpole
