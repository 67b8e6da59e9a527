// The kernels of a layer, other than its matrix products.
#pragma once

#include <ppo/network/layer.hpp>
#include <ppo/network/samples.hpp>

namespace weft::ppo {

/// Runs over (feature, sample).
struct GatherFeatures {
  Samples samples;
  const float *means, *scales;
  float* input;
  Index size;

  WEFT_KERNEL void operator()(Index i, Index n, Index /*plane*/) const {
    const float raw = static_cast<const float*>(samples.observations)[samples[n] * size + i];
    input[n * size + i] = (raw - means[i]) * scales[i];
  }
};

/// Runs over (pixel, sample). With a fixed number of channels, the loop vectorises.
template <Index fixed_channels = 0>
struct GatherPixels {
  Samples samples;
  float scale;
  float* input;
  Extents image;

  WEFT_KERNEL void operator()(Index pixel, Index n, Index /*plane*/) const {
    const Index channels = fixed_channels > 0 ? fixed_channels : image.channels;
    const auto* planes =
        static_cast<const std::uint8_t*>(samples.observations) + samples[n] * image.size();
    for (Index c = 0; c < channels; ++c)
      input[(n * image.pixels() + pixel) * channels + c] =
          scale * static_cast<float>(planes[c * image.pixels() + pixel]);
  }
};

/// y = activation(y + bias). The two kernels below run over (channel, pixel of any sample).
struct BiasAndActivation {
  float* values;
  const float* biases;
  Index channels;
  Activation activation;

  [[nodiscard]] WEFT_KERNEL float& at(Index c, Index row) const {
    return values[row * channels + c];
  }
};

struct BiasAndTanh : BiasAndActivation {
  WEFT_KERNEL void operator()(Index c, Index row, Index /*plane*/) const {
    at(c, row) = std::tanh(at(c, row) + biases[c]);
  }
};

/// Also for a layer with no activation. A NaN stays a NaN.
struct BiasAndRelu : BiasAndActivation {
  WEFT_KERNEL void operator()(Index c, Index row, Index /*plane*/) const {
    const float sum = at(c, row) + biases[c];
    at(c, row) = activation == Activation::relu && sum < 0 ? 0 : sum;
  }
};

/// Multiplies a gradient by the activation's derivative: 1 - y^2 for tanh, and [y > 0] for ReLU.
struct ActivationBackward {
  float* gradient;
  const float* values;
  Activation activation;

  WEFT_KERNEL void operator()(Index i) const {
    const float value = values[i];
    const float step = value > 0 ? 1.0F : 0.0F;
    gradient[i] *= activation == Activation::tanh ? 1 - value * value : step;
  }
};

/// Copies each window of the input to a row of a matrix. Runs over (index in a window, window).
struct Im2Col {
  Layer layer;
  const float* input;
  float* windows;

  WEFT_KERNEL void operator()(Index i, Index window, Index /*plane*/) const {
    const Index line = layer.window.columns * layer.input.channels;
    const Index pixel = window % layer.output.pixels();
    const Index row = pixel / layer.output.columns * layer.stride + i / line;
    const Index column = pixel % layer.output.columns * layer.stride;
    windows[window * layer.window.size() + i] =
        input[window / layer.output.pixels() * layer.input.size() +
              (row * layer.input.columns + column) * layer.input.channels + i % line];
  }
};

/// The transpose of Im2Col: sums over the windows that hold an element of the input. Runs over
/// (index in a sample, sample).
struct Col2Im {
  Layer layer;
  const float* windows;
  float* input;

  WEFT_KERNEL void operator()(Index i, Index n, Index /*plane*/) const {
    const Index channels = layer.input.channels;
    const Index row = i / channels / layer.input.columns;
    const Index column = i / channels % layer.input.columns;
    const Interval ys = covering(row, layer.window.rows, layer.output.rows);
    const Interval xs = covering(column, layer.window.columns, layer.output.columns);
    float sum = 0;
    for (Index y = ys.begin; y < ys.end; ++y) {
      WEFT_ROLLED
      for (Index x = xs.begin; x < xs.end; ++x) {
        const Index window = (n * layer.output.rows + y) * layer.output.columns + x;
        const Index pixel =
            (row - y * layer.stride) * layer.window.columns + column - x * layer.stride;
        sum += windows[window * layer.window.size() + pixel * channels + i % channels];
      }
    }
    input[n * layer.input.size() + i] = sum;
  }

  /// Along one axis, the windows that hold the input's index `at`.
  [[nodiscard]] WEFT_KERNEL Interval covering(Index at, Index side, Index count) const {
    return Interval{floor_div(at - side, layer.stride) + 1, at / layer.stride + 1} &
           Interval{0, count};
  }
};

struct Accumulate {
  float* to;
  const float* from;

  WEFT_KERNEL void operator()(Index i) const { to[i] += from[i]; }
};

}  // namespace weft::ppo
