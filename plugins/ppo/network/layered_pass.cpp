#include <ppo/network/layered_pass.hpp>

namespace weft::ppo {

LayeredPass::LayeredPass(Arena& arena, Kernels& worker, const Architecture& architecture,
                         Index capacity)
    : kernels_(worker), architecture_(architecture), capacity_(capacity) {
  const auto per_sample = [&](Index size) {
    return size > 0 ? Buffer<float>(arena, capacity * size) : Buffer<float>();
  };
  // A network that has no value is not trained, and so needs no gradients.
  const auto for_training = [&](Index size) {
    return per_sample(architecture.has_value ? size : 0);
  };
  input_ = per_sample(architecture.input.size());
  for (const Sequence& sequence : architecture.sequences) {
    std::vector<Stage>& stages = sequences_.emplace_back();
    for (const Layer& layer : sequence) {
      stages.push_back({layer, per_sample(layer.output.size()), for_training(layer.output.size())});
    }
    if (!architecture.joining_layer) continue;
    Stage& joining = stages[*architecture.joining_layer];
    joining.joined = per_sample(joining.layer.input.size());
    if (*architecture.joining_layer > 0)
      joining.joined_gradient = for_training(joining.layer.input.size());
  }
  log_std_gradients_ = for_training(architecture.policy_size);
  ones_ = per_sample(architecture.sequences[0][0].output.pixels());  // No later layer has more.
}

void LayeredPass::initialize() {
  kernels_.load_libraries();
  kernels_.upload(ones_.data(), std::vector<float>(ones_.size(), 1).data(), ones_.bytes());
}

void LayeredPass::measure_scratch(Arena& arena) const {
  for (const Sequence& sequence : architecture_.sequences) {
    for (const Layer& layer : sequence) kernels_.measure_scratch(arena, layer, capacity_);
  }
}

void LayeredPass::act(const Model& model, const Samples& samples, const ActionSampling& sampling) {
  kernels_.sample_actions(sampling, forward(model, samples), samples.range);
}

void LayeredPass::estimate_values(const Model& model, const Samples& samples, float* values) {
  kernels_.store_values(forward(model, samples), samples, values);
}

void LayeredPass::differentiate(const Model& model, const ClippedLoss& loss, float* gradient) {
  kernels_.loss_gradient(loss, forward(model, loss.samples), heads(&Stage::output_gradient),
                         log_std_gradients_.data());
  backward(model.parameters, loss.samples.range.size(), gradient);
}

Heads LayeredPass::forward(const Model& model, const Samples& samples) {
  const Index count = samples.range.size();
  if (architecture_.spaces.has_pixels) {
    kernels_.gather_pixels(samples, model.scaling, architecture_.input, input_.data());
  } else {
    kernels_.gather_features(samples, model.scaling, input_.data(), architecture_.input.size());
  }
  for (const std::vector<Stage>& stages : sequences_) {
    for (std::size_t i = 0; i < stages.size(); ++i) {
      const Layer& layer = stages[i].layer;
      LayerBatch batch = batch_of(stages, i, count);
      if (i == architecture_.joining_layer) {
        const Index own = picture_floats(layer), width = layer.input.size();
        float* const joined = stages[i].joined.data();
        kernels_.copy_rows({batch.input, own, joined, width}, count, own);
        kernels_.gather_features(samples, model.scaling, joined + own, width);
        batch.input = joined;
      }
      kernels_.forward(layer, model.parameters, batch);
    }
  }
  return heads(&Stage::output);
}

void LayeredPass::backward(const float* parameters, Index count, float* gradient) {
  for (const std::vector<Stage>& stages : sequences_) {
    for (std::size_t i = stages.size(); i-- > 0;) {
      const Layer& layer = stages[i].layer;
      LayerBatch batch = batch_of(stages, i, count);
      float* const gradient_before = batch.input_gradient;
      if (i == architecture_.joining_layer) {
        batch.input = stages[i].joined.data();
        batch.input_gradient = stages[i].joined_gradient.data();
      }
      kernels_.backward(layer, parameters, batch, gradient);
      if (batch.input_gradient == gradient_before) continue;
      const Index own = picture_floats(layer);
      kernels_.copy_rows({batch.input_gradient, layer.input.size(), gradient_before, own}, count,
                         own);
    }
  }
  if (!architecture_.spaces.is_discrete()) {
    kernels_.sum_rows(log_std_gradients_.data(), count, architecture_.policy_size, ones_.data(),
                      gradient + architecture_.log_std);
  }
}

LayerBatch LayeredPass::batch_of(const std::vector<Stage>& stages, std::size_t index,
                                 Index count) const {
  const Stage& stage = stages[index];
  return {.count = count,
          .input = index > 0 ? stages[index - 1].output.data() : input_.data(),
          .output = stage.output.data(),
          .output_gradient = stage.output_gradient.data(),
          .input_gradient = index > 0 ? stages[index - 1].output_gradient.data() : nullptr,
          .ones = ones_.data()};
}

Heads LayeredPass::heads(Buffer<float> Stage::* array) const {
  const Stage& policy = sequences_.front().back();
  const Stage& value = sequences_.back().back();
  const Index pitch = value.layer.output.channels;
  return {(policy.*array).data(), policy.layer.output.channels, (value.*array).data() + pitch - 1,
          pitch};
}

}  // namespace weft::ppo
