// A layer of a network, and its arrays for a batch of samples.
#pragma once

#include <numerics/learning/convolution.hpp>

#include <cstdint>

namespace weft::ppo {

enum class Activation : std::uint8_t { none, tanh, relu };

/// A convolution, a bias and an activation. A dense layer is one whose window is the whole input.
struct Layer : Convolution {
  Activation activation = Activation::none;
  Index weights = 0;  ///< The offset in the parameters of one window for each output channel.
  Index biases = 0;   ///< The offset in the parameters of one bias for each output channel.

  [[nodiscard]] bool is_dense() const { return window.size() == input.size(); }
};

/// A layer's arrays for `count` samples. A gradient is that of the loss.
struct LayerBatch {
  Index count;
  const float* input;
  float* output;
  float* output_gradient;
  float* input_gradient;  ///< Null for a first layer, which needs none.
  const float* ones;      ///< A 1 for each pixel of the output, to sum over them by a product.
};

}  // namespace weft::ppo
