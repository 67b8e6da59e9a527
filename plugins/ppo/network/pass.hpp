// The forward and backward pass of one worker, and the activations that they need.
#pragma once

#include <ppo/kernels.hpp>
#include <ppo/network/architecture.hpp>

namespace weft::ppo {

class Pass {
 public:
  /// Only allocates, for up to `capacity` samples at a time. Call initialize() before any pass.
  Pass(Arena& arena, Kernels& worker, const Architecture& architecture, Index capacity);

  void initialize();

  [[nodiscard]] Kernels& kernels() const { return kernels_; }

  Heads forward(const float* parameters, const Samples& samples, const InputScaling& scaling);

  // A loss writes its gradients to these two, between forward() and backward().
  [[nodiscard]] Heads head_gradients() const { return heads(&Stage::output_gradient); }
  [[nodiscard]] float* log_std_gradients() const { return log_std_gradients_.data(); }

  /// Sets the gradient of every parameter. It leaves the padding between them as it is.
  void backward(const float* parameters, Index count, float* gradient);

 private:
  /// A layer and its arrays.
  struct Stage {
    const Layer& layer;
    Buffer<float> output, output_gradient, workspace;
  };

  [[nodiscard]] LayerBatch batch_of(const std::vector<Stage>& stages, std::size_t index,
                                    Index count) const;
  [[nodiscard]] Heads heads(Buffer<float> Stage::* array) const;

  Kernels& kernels_;
  const Architecture& architecture_;
  Buffer<float> input_, ones_, log_std_gradients_;
  std::vector<std::vector<Stage>> sequences_;
};

}  // namespace weft::ppo
