#include <ppo/cpu/fused_pass.hpp>

#include <algorithm>
#include <cstring>

namespace weft::ppo::cpu {

bool FusedPass::takes(const Architecture& architecture, [[maybe_unused]] Simd simd) {
#ifdef __x86_64__
  if (simd == Simd::baseline) return false;  // Highway 1.0 has no vectors for SSE2.
#endif
  // A larger network's copies and gradients outgrow a core's cache.
  constexpr Index max_parameters = 1 << 16;
  return architecture.network == Network::mlp && !architecture.spaces.has_pixels &&
         architecture.sequences[0].size() > 1 && architecture.parameter_count <= max_parameters;
}

FusedPass::FusedPass(Arena& arena, Kernels& worker, const Architecture& architecture, Simd simd,
                     const bool& allows_bfloat16)
    : kernels_(worker),
      architecture_(architecture),
      allows_bfloat16_(allows_bfloat16),
      buffers_(arena),
      input_(
          buffers_.add<float>(TiledMlp::max_rows, TiledMlp::pitch_for(architecture.input.size()))),
      log_std_gradients_(buffers_.add<float>(TiledMlp::max_rows, architecture.policy_size)),
      loaded_parameters_(buffers_.add<float>(architecture.parameter_count)) {
  for (const Sequence& sequence : architecture.sequences)
    networks_.emplace_back(buffers_, sequence, simd, architecture.has_value);
}

void FusedPass::initialize() {
  buffers_.zero(kernels_);
  loaded_with_bfloat16_.reset();
}

// The parameters stay the same through a rollout, and comparing them costs far less than loading.
void FusedPass::load(const float* parameters) {
  const std::size_t bytes = architecture_.parameter_count * sizeof(float);
  if (loaded_with_bfloat16_ == allows_bfloat16_ &&
      std::memcmp(loaded_parameters_, parameters, bytes) == 0)
    return;
  std::memcpy(loaded_parameters_, parameters, bytes);
  loaded_with_bfloat16_ = allows_bfloat16_;
  for (TiledMlp& network : networks_) network.load(loaded_parameters_, allows_bfloat16_);
}

template <class Visit>
void FusedPass::for_each_tile(const Model& model, const Samples& samples, const Visit& visit) {
  load(model.parameters);
  const auto [begin, end] = samples.range;
  for (Index first = begin; first < end; first += TiledMlp::max_rows) {
    const Samples tile{
        samples.observations, samples.order, {first, lesser(first + TiledMlp::max_rows, end)}};
    const Index rows = round_up(tile.range.size(), TileProduct::row_multiple);
    gather_input(tile, model.scaling, rows);
    visit(tile, rows);
  }
}

void FusedPass::gather_input(const Samples& tile, const InputScaling& scaling, Index rows) {
  const Index size = architecture_.input.size();
  const Index pitch = TiledMlp::pitch_for(size);
  for (Index n = 0; n < tile.range.size(); ++n) {
    const float* raw = static_cast<const float*>(tile.observations) + tile[n] * size;
    float* row = input_ + n * pitch;
    WEFT_VECTORISE
    for (Index i = 0; i < size; ++i) row[i] = (raw[i] - scaling.means[i]) * scaling.scales[i];
  }
  std::fill(input_ + tile.range.size() * pitch, input_ + rows * pitch, 0);
}

void FusedPass::act(const Model& model, const Samples& samples, const ActionSampling& sampling) {
  for_each_tile(model, samples, [&](const Samples& tile, Index rows) {
    networks_.front().forward(input_, rows);
    if (sampling.values != nullptr) networks_.back().forward(input_, rows);
    kernels_.sample_actions(sampling, heads(&TiledMlp::output), tile.range);
  });
}

void FusedPass::estimate_values(const Model& model, const Samples& samples, float* values) {
  for_each_tile(model, samples, [&](const Samples& tile, Index rows) {
    networks_.back().forward(input_, rows);
    kernels_.store_values(heads(&TiledMlp::output), tile, values);
  });
}

void FusedPass::differentiate(const Model& model, const ClippedLoss& loss, float* gradient) {
  const bool has_log_std = !loss.space.is_discrete();
  if (has_log_std) std::fill_n(gradient + architecture_.log_std, architecture_.policy_size, 0);
  ClippedLoss own = loss;
  for_each_tile(model, loss.samples, [&](const Samples& tile, Index rows) {
    const Index count = tile.range.size();
    for (TiledMlp& network : networks_) network.forward(input_, rows);
    own.samples = tile;
    kernels_.loss_gradient(own, heads(&TiledMlp::output), heads(&TiledMlp::output_gradient),
                           log_std_gradients_);
    if (has_log_std) add_log_std_gradients(count, gradient + architecture_.log_std);
    for (TiledMlp& network : networks_) {
      // The rows of padding must add nothing to the gradient.
      const Index pitch = network.output_pitch();
      std::fill_n(network.output_gradient() + count * pitch, (rows - count) * pitch, 0);
      network.backward(input_, rows);
    }
  });
  for (TiledMlp& network : networks_) network.take_gradient(gradient);
}

void FusedPass::add_log_std_gradients(Index count, float* sums) const {
  const Index size = architecture_.policy_size;
  for (Index n = 0; n < count; ++n) {
    for (Index i = 0; i < size; ++i) sums[i] += log_std_gradients_[n * size + i];
  }
}

Heads FusedPass::heads(float* (TiledMlp::*array)() const) const {
  const TiledMlp &policy = networks_.front(), &value = networks_.back();
  return {(policy.*array)(), policy.output_pitch(), (value.*array)(), value.output_pitch()};
}

}  // namespace weft::ppo::cpu
