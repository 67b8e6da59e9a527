// The kernels of the GPU families. They fuse the passes through a small MLP.
#pragma once

#include <ppo/gpu/fused_pass.cuh>
#include <ppo/kernels_on.hpp>

/// The loss of an action of several parts needs more registers than the largest block leaves.
template <>
inline constexpr int weft::gpu::block_limit<weft::Flattened<weft::ppo::LossGradient>> = 512;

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
