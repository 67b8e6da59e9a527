// The kernels of a layer, other than its matrix products.
#pragma once

#include <ppo/network/layer.hpp>
#include <ppo/network/samples.hpp>

namespace weft::ppo {

/// Runs over (feature, sample).
struct GatherFeatures {
  Samples samples;
  const float *first_row, *means, *scales;
  Index row_pitch;
  float* input;
  Index input_pitch;

  WEFT_KERNEL void operator()(Index i, Index n, Index /*plane*/) const {
    input[n * input_pitch + i] = (first_row[samples[n] * row_pitch + i] - means[i]) * scales[i];
  }
};

/// Runs over (column, row).
struct CopyRows {
  const float* from;
  Index from_pitch;
  float* to;
  Index to_pitch;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    to[y * to_pitch + x] = from[y * from_pitch + x];
  }
};

/// Runs over (pixel, sample). With a fixed number of channels, the loop vectorises.
template <Index fixed_channels = 0>
struct GatherPixels {
  Samples samples;
  const float* scales;
  float* input;
  Extents image;
  Index row_bytes;

  WEFT_KERNEL void operator()(Index pixel, Index n, Index /*plane*/) const {
    const Index channels = fixed_channels > 0 ? fixed_channels : image.channels;
    const auto* planes =
        static_cast<const std::uint8_t*>(samples.observations) + samples[n] * row_bytes;
    for (Index c = 0; c < channels; ++c)
      input[(n * image.pixels() + pixel) * channels + c] =
          scales[c] * static_cast<float>(planes[c * image.pixels() + pixel]);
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

struct Accumulate {
  float* to;
  const float* from;

  WEFT_KERNEL void operator()(Index i) const { to[i] += from[i]; }
};

}  // namespace weft::ppo
