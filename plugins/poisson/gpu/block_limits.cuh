// The kernels that need more registers than a thread of the largest block can have.
#pragma once

#include <poisson/problem/large_kernel.hpp>

#include <executors/gpu/executor.cuh>

namespace weft::gpu {

template <class Kernel>
inline constexpr int block_limit<poisson::KernelInMemory<Kernel>> = 256;

template <class Kernel>
inline constexpr int least_resident_blocks<poisson::KernelInMemory<Kernel>> = 1;

}  // namespace weft::gpu
