// A layer of a network, and its arrays for a batch of samples.
#pragma once

#include <weft/sdk/range.hpp>

#include <cstdint>

namespace weft::ppo {

enum class Activation : std::uint8_t { none, tanh, relu };

/// The shape of one sample. Its memory is in the order rows, columns, channels.
struct Extents {
  Index rows = 1, columns = 1, channels = 1;

  [[nodiscard]] WEFT_KERNEL Index pixels() const { return rows * columns; }
  [[nodiscard]] WEFT_KERNEL Index size() const { return pixels() * channels; }
};

/// A convolution: each channel of the output is a weighted sum over a window of the input, plus a
/// bias. A dense layer is one whose window is the whole input.
struct Layer {
  Extents input, window;
  Index stride = 1;
  Extents output;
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
  float* workspace;       ///< Kernels::workspace_size() floats for each sample.
  const float* ones;      ///< A 1 for each pixel of the output, to sum over them by a product.
};

}  // namespace weft::ppo
