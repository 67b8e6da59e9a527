// A pass through any network, layer by layer, and the activations that it needs.
#pragma once

#include <ppo/kernels.hpp>

namespace weft::ppo {

class LayeredPass final : public Pass {
 public:
  LayeredPass(Arena& arena, Kernels& worker, const Architecture& architecture, Index capacity);

  void initialize() override;
  [[nodiscard]] Index capacity() const override { return capacity_; }
  void measure_scratch(Arena& arena) const override;
  void act(const Model& model, const Samples& samples, const ActionSampling& sampling) override;
  void estimate_values(const Model& model, const Samples& samples, float* values) override;
  void differentiate(const Model& model, const ClippedLoss& loss, float* gradient) override;

 private:
  /// A layer and its arrays.
  struct Stage {
    const Layer& layer;
    Buffer<float> output, output_gradient;
    /// For the joining layer: its input with the numbers after it, and the gradient of that.
    Buffer<float> joined{}, joined_gradient{};
  };

  Heads forward(const Model& model, const Samples& samples);
  void backward(const float* parameters, Index count, float* gradient);

  /// The floats that the joining layer gets from the picture or from the layer before.
  [[nodiscard]] Index picture_floats(const Layer& joining) const {
    return joining.input.size() - architecture_.spaces.numbers;
  }

  [[nodiscard]] LayerBatch batch_of(const std::vector<Stage>& stages, std::size_t index,
                                    Index count) const;
  [[nodiscard]] Heads heads(Buffer<float> Stage::* array) const;

  Kernels& kernels_;
  const Architecture& architecture_;
  Index capacity_;
  Buffer<float> input_, ones_, log_std_gradients_;
  std::vector<std::vector<Stage>> sequences_;
};

}  // namespace weft::ppo
