// The all-reduce of a gradient. It has its own file so that its loop is compiled with -O3.
#pragma once

#include <weft/communicator.hpp>

#include <span>

namespace weft::ppo {

/// Replaces each rank's gradient, in host memory, by the sum over all ranks.
void sum_gradients(Communicator& ranks, std::span<float> gradient);

}  // namespace weft::ppo
