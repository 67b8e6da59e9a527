#include "environments/checks/oracle.hpp"

#include <algorithm>
#include <cmath>

namespace weft::oracle {

std::vector<double> pong_frame(std::span<const float> state, Index side) {
  std::vector<double> frame(side * side);
  // The state holds centres from -1 to 1. This gives the corner, on a whole pixel of the field.
  const auto corner = [](double centre, double extent) {
    return std::floor(80 + 80 * centre - extent / 2 + 1e-3);
  };
  const double cell = 160 / static_cast<double>(side);
  const auto cover = [&](Index i, double start, double extent) {
    return std::max(std::min(cell * (i + 1), start + extent) - std::max(cell * i, start), 0.0) /
           cell;
  };
  const auto paint = [&](double x, double y, double width, double height) {
    for (Index row = 0; row < side; ++row) {
      const double covered = cover(row, y, height);
      for (Index column = 0; column < side && covered > 0; ++column)
        frame[row * side + column] =
            std::max(frame[row * side + column], 255 * covered * cover(column, x, width));
    }
  };
  paint(16, corner(state[6], 16), 4, 16);
  paint(140, corner(state[4], 16), 4, 16);
  if (state[7] == 0) paint(corner(state[0], 2), corner(state[1], 4), 2, 4);
  return frame;
}

// Lagrange's equations for a rod of mass m and length 2 l on a cart of mass M, by Cramer's rule:
//   (M + m) x'' + m l cos(a) a'' = F + m l a'^2 sin(a)
//    cos(a) x'' +    4/3 l   a'' = g sin(a)
std::array<double, 4> cartpole_step(std::span<const float> state, int action) {
  constexpr double cart = 1, rod = 0.1, l = 0.5, g = 9.8, dt = 0.02;
  const double x = state[0], speed = state[1], angle = state[2], spin = state[3];
  const double cosine = std::cos(angle);
  const double first = (action == 1 ? 10 : -10) + rod * l * spin * spin * std::sin(angle);
  const double second = g * std::sin(angle);
  const double determinant = (cart + rod) * 4 / 3 * l - rod * l * cosine * cosine;
  return {x + dt * speed,
          speed + dt * (first * 4 / 3 * l - rod * l * cosine * second) / determinant,
          angle + dt * spin, spin + dt * ((cart + rod) * second - cosine * first) / determinant};
}

}  // namespace weft::oracle
