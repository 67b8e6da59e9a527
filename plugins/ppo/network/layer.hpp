// A layer of a network, and the kernels that go with its matrix products.
#pragma once

#include <ppo/flat.hpp>

#include <cstdint>

namespace weft::ppo {

enum class Activation : std::uint8_t { none, tanh, relu };

/// A sample's extents. Channels lie next to each other in memory.
struct Extents {
  Index rows = 1, columns = 1, channels = 1;

  [[nodiscard]] WEFT_KERNEL Index places() const { return rows * columns; }
  [[nodiscard]] WEFT_KERNEL Index size() const { return places() * channels; }
};

/// Each channel of the output is a weighted sum over a window of the input, plus a bias. A dense
/// layer is one whose window is the whole input.
struct Layer {
  Extents input, window;
  Index stride = 1;
  Extents output;
  Activation activation = Activation::none;
  Index weights = 0;  ///< Where, among the parameters, a window for each channel starts.
  Index biases = 0;

  [[nodiscard]] bool is_dense() const { return window.size() == input.size(); }
};

/// Some of a list of observations.
struct Samples {
  const void* observations = nullptr;
  const std::int32_t* order = nullptr;  ///< Null for that of the list.
  Interval chosen;

  [[nodiscard]] WEFT_KERNEL Index operator[](Index n) const {
    return order != nullptr ? order[chosen.begin + n] : chosen.begin + n;
  }
};

/// Over (feature, sample).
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

/// Over (place, sample). A count of channels that is fixed when compiling lets the loop vectorise.
template <Index fixed_channels = 0>
struct GatherPixels {
  Samples samples;
  float scale;
  float* input;
  Extents image;

  WEFT_KERNEL void operator()(Index place, Index n, Index /*plane*/) const {
    const Index channels = fixed_channels > 0 ? fixed_channels : image.channels;
    const auto* planes =
        static_cast<const std::uint8_t*>(samples.observations) + samples[n] * image.size();
    for (Index c = 0; c < channels; ++c)
      input[(n * image.places() + place) * channels + c] =
          scale * static_cast<float>(planes[c * image.places() + place]);
  }
};

/// y = f(y + bias), over (channel, place of any sample).
struct Activate {
  float* values;
  const float* biases;
  Index channels;
  Activation activation;

  [[nodiscard]] WEFT_KERNEL float& at(Index c, Index row) const {
    return values[row * channels + c];
  }
};

struct ActivateTanh : Activate {
  WEFT_KERNEL void operator()(Index c, Index row, Index /*plane*/) const {
    at(c, row) = std::tanh(at(c, row) + biases[c]);
  }
};

/// ReLU, or none. A NaN stays one.
struct ActivateLinear : Activate {
  WEFT_KERNEL void operator()(Index c, Index row, Index /*plane*/) const {
    const float sum = at(c, row) + biases[c];
    at(c, row) = activation == Activation::relu && sum < 0 ? 0 : sum;
  }
};

/// delta *= f', which is 1 - y^2 for tanh and [y > 0] for ReLU. Flat.
struct Derive {
  float* deltas;
  const float* values;
  Activation activation;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const float value = values[flat(x, y)];
    const float step = value > 0 ? 1.0F : 0.0F;
    deltas[flat(x, y)] *= activation == Activation::tanh ? 1 - value * value : step;
  }
};

/// Lays each window out as a row of a matrix (im2col). Over (index in a window, window).
struct Unfold {
  Layer layer;
  const float* input;
  float* windows;

  WEFT_KERNEL void operator()(Index i, Index window, Index /*plane*/) const {
    const Index line = layer.window.columns * layer.input.channels;
    const Index place = window % layer.output.places();
    const Index row = place / layer.output.columns * layer.stride + i / line;
    const Index column = place % layer.output.columns * layer.stride;
    windows[window * layer.window.size() + i] =
        input[window / layer.output.places() * layer.input.size() +
              (row * layer.input.columns + column) * layer.input.channels + i % line];
  }
};

/// Its transpose: sums over the windows that hold an element. Over (index in a sample, sample).
struct Fold {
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
        const Index place =
            (row - y * layer.stride) * layer.window.columns + column - x * layer.stride;
        sum += windows[window * layer.window.size() + place * channels + i % channels];
      }
    }
    input[n * layer.input.size() + i] = sum;
  }

  [[nodiscard]] WEFT_KERNEL Interval covering(Index at, Index side, Index count) const {
    return Interval{floor_div(at - side, layer.stride) + 1, at / layer.stride + 1} &
           Interval{0, count};
  }
};

/// Flat.
struct Add {
  float* to;
  const float* from;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    to[flat(x, y)] += from[flat(x, y)];
  }
};

}  // namespace weft::ppo
