// All the steps of a rollout in one kernel. <weft/extensions/rollout.h> says what it does.
#pragma once

#include <numerics/learning/distribution.hpp>

#include <executors/gpu/block_mlp.cuh>

namespace weft::gpu {

template <class Step>
struct RolloutArguments {
  weft_rollout rollout;
  BlockMlp policy;
  Step step;
};

/// Takes step t in environment i, whose policy has its outputs in the thread's row.
template <class Step>
__device__ void act_and_step(const RolloutArguments<Step>& given, Index t, Index i) {
  const weft_rollout& rollout = given.rollout;
  const BlockMlp& policy = given.policy;
  Step step = given.step;
  step.step += t;
  const Index row = t * step.batch.count;
  const ActionSpace space{policy.output_size(), rollout.log_std, rollout.ranges};
  const ActionSampler sampler{.space = space,
                              .actions = step.batch.actions,
                              .drawn = rollout.actions + row * space.action_size(),
                              .seed = random_bits(rollout.seed, t),
                              .global_offset = rollout.first,
                              .noise = rollout.noise,
                              .noise_correlation = rollout.noise_correlation,
                              .terminated = step.batch.terminated};
  rollout.log_probabilities[row + i] = sampler.draw(policy.outputs(threadIdx.x), i);
  step(i);
  const float reward = step.batch.rewards[i];
  const std::uint8_t terminated = step.batch.terminated[i];
  const std::uint8_t truncated = step.batch.truncated[i];
  rollout.rewards[row + i] = reward;
  rollout.terminated[row + i] = terminated;
  rollout.truncated[row + i] = truncated;
  if (truncated == 0) return;
  const int features = policy.input_size();
  WEFT_ROLLED
  for (Index at = i * features; at < (i + 1) * features; ++at) {
    rollout.final_observations[row * features + at] =
        static_cast<const float*>(step.batch.final_observations)[at];
  }
}

/// Environments do not depend on each other, so each block takes a tile of them through all steps.
/// The whole block runs the policy, and then one thread steps each environment.
template <class Step>
__global__ void __launch_bounds__(mlp_threads, 1) roll_out_tiles(RolloutArguments<Step> arguments) {
  const RolloutArguments<Step>& given = stash(arguments);
  arguments.policy.load_parameters();
  __syncthreads();
  const auto& batch = given.step.batch;
  const Index first = Index{blockIdx.x} * given.policy.tile;
  const auto count = static_cast<int>(lesser<Index>(given.policy.tile, batch.count - first));
  WEFT_ROLLED
  for (Index t = 0; t < given.rollout.steps; ++t) {
    const int features = given.policy.input_size();
    float* const kept = given.rollout.observations + t * batch.count * features;
    given.policy.forward(count, [&](int n, int feature) {
      const Index at = (first + n) * features + feature;
      return kept[at] = static_cast<const float*>(batch.observations)[at];
    });
    if (static_cast<int>(threadIdx.x) < count) act_and_step(given, t, first + threadIdx.x);
  }
}

/// Returns false, and does nothing, if the policy does not fit in a block.
template <class Step>
bool launch_rollout(const Device& device, const weft_rollout& rollout, const Step& step) {
  const BlockMlp policy(rollout.policy, BlockMlp::tile_for(device, step.batch.count));
  if (policy.tile == 0) return false;
  device.launch(roll_out_tiles<Step>, dim3(ceil_div(step.batch.count, policy.tile)),
                dim3(mlp_threads), policy.shared_bytes(),
                RolloutArguments<Step>{rollout, policy, step});
  return true;
}

}  // namespace weft::gpu
