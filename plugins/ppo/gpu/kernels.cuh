// The kernels of the GPU families. They fuse the passes through a small MLP.
#pragma once

#include <ppo/gpu/fused_pass.cuh>
#include <ppo/kernels_on.hpp>

namespace weft::ppo {

class GpuKernels final : public KernelsOn<gpu::GpuExecutor> {
 public:
  using KernelsOn::KernelsOn;

  std::unique_ptr<Pass> fused_pass(Arena& arena, const Architecture& architecture,
                                   Index largest_batch) override {
    if (!FusedPass::takes(architecture)) return nullptr;
    return std::make_unique<FusedPass>(arena, executor(), architecture, largest_batch);
  }
};

}  // namespace weft::ppo
