// Runs the threads of one block.
#pragma once

#include <functional>

namespace emulator {

/// The caller sets blockDim, blockIdx and warpSize. Throws std::runtime_error if the threads
/// disagree on a barrier or a shuffle.
void run_block(const std::function<void()>& thread, bool downwards);

}  // namespace emulator
