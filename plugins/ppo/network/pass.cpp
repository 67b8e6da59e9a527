#include <ppo/network/pass.hpp>

namespace weft::ppo {

Pass::Pass(Memory& owner, Engine& lane, const Architecture& architecture, Index capacity)
    : lane_(lane),
      architecture_(architecture),
      input_(owner.arena(), capacity * architecture.input.size()) {
  const auto for_learning = [&](Index size) {
    return architecture.has_value ? Buffer<float>(owner.arena(), capacity * size) : Buffer<float>();
  };
  for (const Chain& chain : architecture.chains) {
    std::vector<Stage>& stages = chains_.emplace_back();
    for (const Layer& layer : chain) {
      stages.push_back({layer,
                        lane.linear(layer, capacity),
                        {owner.arena(), capacity * layer.output.size()},
                        for_learning(layer.output.size())});
    }
  }
  deviation_deltas_ = for_learning(architecture.policy_size);
  ones_ = owner.put(std::vector<float>(capacity * architecture.chains[0][0].output.places(), 1));
}

void Pass::gather(const Samples& samples, const InputScaling& scaling) {
  const Extents& input = architecture_.input;
  const Interval all{0, samples.chosen.size()};
  if (!architecture_.spaces.has_pixels) {
    lane_.for_each({{0, input.size()}, all}, GatherFeatures{samples, scaling.means, scaling.scales,
                                                            input_.data(), input.size()});
  } else if (input.channels == 4) {
    lane_.for_each({{0, input.places()}, all},
                   GatherPixels<4>{samples, scaling.pixel_scale, input_.data(), input});
  } else {
    lane_.for_each({{0, input.places()}, all},
                   GatherPixels<>{samples, scaling.pixel_scale, input_.data(), input});
  }
}

Heads Pass::forward(const float* parameters, const Samples& samples, const InputScaling& scaling) {
  const Index count = samples.chosen.size();
  gather(samples, scaling);
  for (const std::vector<Stage>& chain : chains_) {
    const float* input = input_.data();
    for (const auto& [layer, linear, output, deltas] : chain) {
      linear->forward(input, parameters + layer.weights, output.data(), count);
      const Activate activate{output.data(), parameters + layer.biases, layer.output.channels,
                              layer.activation};
      lane_.for_each({{0, layer.output.channels}, {0, count * layer.output.places()}},
                     layer.activation == Activation::tanh ? Kernel(ActivateTanh{activate})
                                                          : Kernel(ActivateLinear{activate}));
      input = output.data();
    }
  }
  return heads(&Stage::output);
}

void Pass::backward(const float* parameters, Index count, float* gradient) {
  for (const std::vector<Stage>& chain : chains_) {
    for (std::size_t i = chain.size(); i-- > 0;) {
      const auto& [layer, linear, output, deltas] = chain[i];
      if (layer.activation != Activation::none)
        lane_.for_each_flat(count * layer.output.size(),
                            Derive{deltas.data(), output.data(), layer.activation});
      sum_rows(deltas.data(), count * layer.output.places(), layer.output.channels,
               gradient + layer.biases);
      linear->derive_weights((i > 0 ? chain[i - 1].output : input_).data(), deltas.data(),
                             gradient + layer.weights, count);
      if (i > 0)
        linear->derive_input(parameters + layer.weights, deltas.data(), chain[i - 1].deltas.data(),
                             count);
    }
  }
  if (architecture_.spaces.choices == 0)
    sum_rows(deviation_deltas_.data(), count, architecture_.policy_size,
             gradient + architecture_.log_deviations);
}

void Pass::sum_rows(const float* matrix, Index rows, Index columns, float* sums) {
  lane_.matmul({{ones_.data()}, {matrix}, sums, 1, columns, rows});
}

Heads Pass::heads(Buffer<float> Stage::* which) const {
  const Stage& policy = chains_.front().back();
  const Stage& value = chains_.back().back();
  const Index pitch = value.layer.output.channels;
  return {(policy.*which).data(), policy.layer.output.channels, (value.*which).data() + pitch - 1,
          pitch};
}

}  // namespace weft::ppo
