// A pass through a small MLP in one kernel. The policy's network and the value's share nothing, so
// each has blocks of its own: blockIdx.y is 0 for the policy, and 1 for the value.
#pragma once

#include <ppo/network/pass.hpp>
#include <ppo/trainer/learner_kernels.hpp>
#include <ppo/trainer/rollout_kernels.hpp>

#include <executors/gpu/executor.cuh>

namespace weft::ppo {

using gpu::BlockMlp;
using Networks = std::array<BlockMlp, 2>;

/// Runs the network forward on each of the block's tiles, and then calls visit(the tile's first
/// sample, its number of samples).
template <class Visit>
__device__ void for_each_tile(const BlockMlp& network, const Samples& samples, const Visit& visit) {
  const auto* observations = static_cast<const float*>(samples.observations);
  const Index size = samples.range.size();
  network.load_parameters();
  WEFT_ROLLED
  for (Index first = blockIdx.x * network.tile; first < size; first += gridDim.x * network.tile) {
    const auto count = static_cast<int>(lesser<Index>(network.tile, size - first));
    network.forward(count, [&](int n, int feature) {
      return observations[samples[first + n] * network.input_size() + feature];
    });
    visit(first, count);
  }
}

/// With `first_network` 1, it only writes the values.
__global__ static void __launch_bounds__(gpu::mlp_threads)
    act_and_value(Networks networks, unsigned first_network, Samples samples,
                  ActionSampling given) {
  const ActionSampling& sampling = gpu::stash(given);
  const unsigned which = first_network + blockIdx.y;
  const BlockMlp& network = networks[which];
  for_each_tile(network, samples, [&](Index first, int count) {
    const int n = static_cast<int>(threadIdx.x);
    if (n >= count) return;
    if (which == 0) {
      sample_action(sampling, network.outputs(n), samples[first + n]);
    } else {
      sampling.values[samples[first + n]] = *network.outputs(n);
    }
  });
}

/// Each blockIdx.x writes the gradient of its tiles to a row of `parts`.
///
/// With the default layers a sample takes 28,000 multiply-adds. A block reads its network's 20 kB
/// once and writes as much, and reads only 50 bytes for each sample.
__global__ static void __launch_bounds__(gpu::mlp_threads)
    differentiate_tiles(Networks networks, SampleLoss given, float* parts, Index part_size,
                        Index log_std) {
  const SampleLoss& loss = gpu::stash(given);
  const BlockMlp& network = networks[blockIdx.y];
  float* const gradient = parts + blockIdx.x * part_size;
  bool adds = false;
  for_each_tile(network, given.samples, [&](Index first, int count) {
    const int n = static_cast<int>(threadIdx.x);
    if (n < count && blockIdx.y == 0) {
      loss.differentiate_policy(first + n, network.outputs(n), network.outputs(n, 1),
                                network.outputs(n, 2));
    } else if (n < count) {
      loss.differentiate_value(first + n, *network.outputs(n), network.outputs(n, 1));
    }
    __syncthreads();
    if (blockIdx.y == 0 && !loss.space.is_discrete())
      BlockMlp::sum_rows(network.outputs(0, 2), count, network.output_size(), gradient + log_std,
                         adds);
    network.backward(count, gradient, adds);
    adds = true;
  });
}

class FusedPass final : public Pass {
 public:
  /// Whether the network is an MLP on numbers, and fits in a block with a tile that is worthwhile.
  static bool takes(const Architecture& architecture) {
    return !architecture.spaces.has_pixels && architecture.parameter_count < 1 << 20 &&
           architecture.sequences[0].size() <= WEFT_MLP_MAX_LAYERS &&
           BlockMlp(mlp_of(architecture.sequences[0], {}), least_tile, spare_outputs).tile ==
               least_tile;
  }

  FusedPass(Arena& arena, gpu::GpuExecutor& ex, const Architecture& architecture,
            Index largest_batch)
      : ex_(ex), architecture_(architecture) {
    const Index rows = lesser(ceil_div(largest_batch, least_tile), max_blocks());
    if (architecture.has_value) parts_ = {arena, rows * architecture.parameter_count};
  }

  void initialize() override { ex_.zero(parts_.data(), parts_.bytes()); }

  [[nodiscard]] Index capacity() const override { return Index{1} << 31; }

  [[nodiscard]] std::optional<weft_mlp> small_policy(const Model& model) const override {
    return mlp_of(architecture_.sequences[0], model);
  }

  void act(const Model& model, const Samples& samples, const ActionSampling& sampling) override {
    forward(model, {0, sampling.values != nullptr ? 2 : 1}, samples, sampling);
  }

  void estimate_values(const Model& model, const Samples& samples, float* values) override {
    forward(model, {1, 2}, samples, {.sampler = {}, .values = values});
  }

  // The blocks' gradients are added in a fixed order, so that a run repeats to the bit.
  void differentiate(const Model& model, const ClippedLoss& loss, float* gradient) override {
    const Index size = architecture_.parameter_count;
    const Index count = loss.samples.range.size();
    const Networks networks = networks_for(model, 2 * count);
    const Index blocks = lesser(ceil_div(count, networks[0].tile), parts_.size() / size);
    ex_.launch(differentiate_tiles, dim3(blocks, 2), dim3(gpu::mlp_threads),
               networks[0].shared_bytes(), networks, SampleLoss{loss}, parts_.data(), size,
               architecture_.log_std);
    ex_.for_each({{0, size}, {0, 1}}, gpu::AddParts{parts_.data(), gradient, size, blocks});
  }

 private:
  /// With fewer samples, a block would mostly move weights and gradients.
  static constexpr int least_tile = 8;
  static constexpr int spare_outputs = 2;  ///< For the gradients of the outputs and of log_std.

  static weft_mlp mlp_of(const Sequence& sequence, const Model& model) {
    weft_mlp mlp{model.parameters, model.scaling.means, model.scaling.scales, 0, {}};
    for (const Layer& layer : sequence) {
      mlp.layers[mlp.layer_count++] = {
          static_cast<int>(layer.input.size()), static_cast<int>(layer.output.size()),
          static_cast<int>(layer.weights), static_cast<int>(layer.biases)};
    }
    return mlp;
  }

  /// For each network. Shared memory lets a multiprocessor hold about four blocks.
  [[nodiscard]] Index max_blocks() const { return 2 * Index{ex_.properties().multiProcessorCount}; }

  /// Both have the same tile. The value's network is never the larger.
  [[nodiscard]] Networks networks_for(const Model& model, Index samples) const {
    const int wanted = greater(BlockMlp::tile_for(ex_, samples), least_tile);
    const BlockMlp policy(mlp_of(architecture_.sequences.front(), model), wanted, spare_outputs);
    return {policy, {mlp_of(architecture_.sequences.back(), model), policy.tile, spare_outputs}};
  }

  void forward(const Model& model, Interval which, const Samples& samples,
               const ActionSampling& sampling) {
    const Index count = samples.range.size();
    const Networks networks = networks_for(model, which.size() * count);
    const Index blocks = lesser(ceil_div(count, networks[0].tile), 2 * max_blocks() / which.size());
    ex_.launch(act_and_value, dim3(blocks, which.size()), dim3(gpu::mlp_threads),
               networks[0].shared_bytes(), networks, static_cast<unsigned>(which.begin), samples,
               sampling);
  }

  gpu::GpuExecutor& ex_;
  const Architecture& architecture_;
  Buffer<float> parts_;  // A gradient for each block.
};

}  // namespace weft::ppo
