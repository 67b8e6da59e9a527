// What the environments must show, computed in float64. It shares no code with them.
#pragma once

#include <weft/tensor.hpp>

#include <array>
#include <span>
#include <vector>

namespace weft::oracle {

/// Draws Pong's state as a square frame. Each pixel is the mean of its part of the field.
std::vector<double> pong_frame(std::span<const float> state, Index side);

/// The cart's position and speed, and the pole's angle and angular speed, one step later.
std::array<double, 4> cartpole_step(std::span<const float> state, int action);

}  // namespace weft::oracle
