// Draws, pools, resizes and stacks one console's frames, with the result of batch/observe.hpp.
#pragma once

#include <environments/atari/batch/consoles.hpp>
#include <environments/atari/cpu/rows.hpp>

namespace weft::atari::cpu {

void observe(const Consoles& all, Index i, const RowFunctions& functions);

}  // namespace weft::atari::cpu
