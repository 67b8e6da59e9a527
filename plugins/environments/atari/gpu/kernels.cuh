// On a GPU, each block of consoles is one warp, which may be far from full. Consoles in a warp soon
// run different opcodes, and then wait for each other.
#pragma once

#include <environments/atari/kernels_on.hpp>

#include <executors/gpu/executor.cuh>

/// With a larger block, nvcc spills the registers of this kernel.
template <>
inline constexpr int weft::gpu::block_limit<weft::atari::DrawRows> = 64;

namespace weft::atari {

/// The bound of one resident block keeps the compiler from spilling registers to make room for
/// more.
template <class Kernel>
__global__ void __launch_bounds__(most_consoles_per_warp, 1) run_in_warps(Kernel kernel) {
  const Index i = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < kernel.all.batch.count) kernel(0, i, 0);
}

class GpuKernels final : public SeparateKernels<gpu::GpuExecutor> {
 public:
  using SeparateKernels::SeparateKernels;

 private:
  void run_consoles(const RunConsoles& kernel, Index per_warp) override {
    // An SM issues from four warps at once, and needs several times as many to hide their loads.
    const Index count = kernel.all.batch.count;
    const Index warps = Index{16} * executor().properties().multiProcessorCount;
    if (per_warp == 0) per_warp = lesser<Index>(ceil_div(count, warps), most_consoles_per_warp);
    executor().launch(run_in_warps<RunConsoles>, dim3(ceil_div(count, per_warp)), dim3(per_warp), 0,
                      kernel);
  }
};

}  // namespace weft::atari
