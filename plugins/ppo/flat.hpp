// Kernels over a plain list. It is cut into rows, which is what threads share out.
#pragma once

#include <weft/sdk/range.hpp>

namespace weft::ppo {

inline constexpr Index flat_width = 256;

/// The index in the list.
WEFT_KERNEL constexpr Index flat(Index x, Index y) { return y * flat_width + x; }

}  // namespace weft::ppo
