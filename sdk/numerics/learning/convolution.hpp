// The convolutions of a neural network, and their gradients, in an executor's memory.
#pragma once

#include <numerics/linear/matmul.hpp>

#include <cstdint>

namespace weft {

/// The shape of one image. Its memory is in the order rows, columns, channels.
struct Extents {
  Index rows = 1, columns = 1, channels = 1;

  [[nodiscard]] WEFT_KERNEL Index pixels() const { return rows * columns; }
  [[nodiscard]] WEFT_KERNEL Index size() const { return pixels() * channels; }
};

/// Each channel of the output is a weighted sum over a window of the input, with no padding. A
/// window has all of the input's channels. The weights are one window for each output channel.
struct Convolution {
  Extents input, window;
  Index stride = 1;
  Extents output;

  /// The floats in all the windows of one image.
  [[nodiscard]] Index unfolded_size() const { return output.pixels() * window.size(); }
};

/// The arguments of convolve(). It reads two of the three arrays, and writes `result`.
struct ConvolutionPass {
  enum Kind : std::uint8_t {
    forward,         ///< The result is the output.
    backward_data,   ///< `output` is the output's gradient, and the result is the input's.
    backward_filter  ///< `output` is the output's gradient, and the result is the weights'.
  };

  Kind kind;
  Convolution shape;
  Index count;  ///< The number of images, which is at least 1.
  const float *input = nullptr, *weights = nullptr, *output = nullptr;
  float* result;
  bool allows_tf32 = false;  ///< As in a Product.

  [[nodiscard]] Index unfolded_bytes() const {
    return count * shape.unfolded_size() * Index{sizeof(float)};
  }
};

/// Copies each window of the input to a row of a matrix. Runs over (index in a window, window).
struct Im2Col : Convolution {
  const float* images;
  float* windows;

  WEFT_KERNEL void operator()(Index i, Index at, Index /*plane*/) const {
    const Index line = window.columns * input.channels;
    const Index pixel = at % output.pixels();
    const Index row = pixel / output.columns * stride + i / line;
    const Index column = pixel % output.columns * stride;
    windows[at * window.size() + i] =
        images[at / output.pixels() * input.size() +
               (row * input.columns + column) * input.channels + i % line];
  }
};

/// The transpose of Im2Col: sums over the windows that hold an element of the input. Runs over
/// (index in an image, image).
struct Col2Im : Convolution {
  const float* windows;
  float* images;

  WEFT_KERNEL void operator()(Index i, Index n, Index /*plane*/) const {
    const Index row = i / input.channels / input.columns;
    const Index column = i / input.channels % input.columns;
    const Interval ys = covering(row, window.rows, output.rows);
    const Interval xs = covering(column, window.columns, output.columns);
    float sum = 0;
    for (Index y = ys.begin; y < ys.end; ++y) {
      WEFT_ROLLED
      for (Index x = xs.begin; x < xs.end; ++x) {
        const Index at = (n * output.rows + y) * output.columns + x;
        const Index pixel = (row - y * stride) * window.columns + column - x * stride;
        sum += windows[at * window.size() + pixel * input.channels + i % input.channels];
      }
    }
    images[n * input.size() + i] = sum;
  }

  /// Along one axis, the windows that hold the input's index `at`.
  [[nodiscard]] WEFT_KERNEL Interval covering(Index at, Index side, Index count) const {
    return Interval{floor_div(at - side, stride) + 1, at / stride + 1} & Interval{0, count};
  }
};

/// With a row of X for each window: Y = X W', dX = dY W, and dW = dY' X.
template <Executor Ex>
void convolve_unfolded(Ex& ex, const ConvolutionPass& pass) {
  const Convolution& shape = pass.shape;
  const Index rows = pass.count * shape.output.pixels();
  const Index width = shape.window.size();
  const Index channels = shape.output.channels;
  const Buffer<float> unfolded(ex.arena(), rows * width);
  float* const windows = unfolded.data();
  const auto multiply = [&](Factor a, Factor b, float* c, Index m, Index n, Index k) {
    matmul(ex, {a, b, c, m, n, k, pass.allows_tf32});
  };
  if (pass.kind == ConvolutionPass::backward_data) {
    multiply({pass.output}, {pass.weights}, windows, rows, width, channels);
    ex.for_each({{0, shape.input.size()}, {0, pass.count}}, Col2Im{shape, windows, pass.result});
    return;
  }
  ex.for_each({{0, width}, {0, rows}}, Im2Col{shape, pass.input, windows});
  if (pass.kind == ConvolutionPass::forward) {
    multiply({windows}, {pass.weights, true}, pass.result, rows, channels, width);
  } else {
    multiply({pass.output, true}, {windows}, pass.result, channels, width, rows);
  }
}

/// An executor with a try_convolve() of its own may add in any order that repeats from run to run.
template <Executor Ex>
void convolve(Ex& ex, const ConvolutionPass& pass) {
  if constexpr (requires { ex.try_convolve(pass); }) {
    if (ex.try_convolve(pass)) return;
  }
  convolve_unfolded(ex, pass);
}

/// Takes the most from `arena` that convolve() does on `count` images, and gives it back. It is for
/// Arena::measure().
template <Executor Ex>
void measure_convolution(const Ex& ex, Arena& arena, const Convolution& shape, Index count) {
  const Buffer<float> unfolded(arena, count * shape.unfolded_size());
  const Buffer<std::byte> scratch(arena, matmul_scratch_bytes(ex));
}

}  // namespace weft
