// A small dense network that one block runs on a tile of samples. Its parameters and activations
// stay in shared memory, so a layer costs a barrier and not a launch.
#pragma once

#include <weft/extensions/rollout.h>

#include <array>

#include <executors/gpu/device.cuh>

namespace weft::gpu {

inline constexpr int mlp_threads = 256;

/// The start of a block's shared memory is kept for stash().
inline constexpr int stash_floats = 256;

/// A copy in shared memory, which may be read after the next barrier. An AMD GPU has too few scalar
/// registers to hold all of a long kernel's arguments.
template <class T>
__device__ const T& stash(const T& arguments) {
  static_assert(sizeof(T) <= stash_floats * sizeof(float));
  auto* const copy = static_cast<T*>(shared_memory());
  if (threadIdx.x == 0) *copy = arguments;
  return *copy;
}

/// Element (i, term) of a factor in shared memory is at data[i * stride + term * term_stride].
struct SharedFactor {
  const float* data;
  int stride, term_stride;
};

/// Each thread sums `rows` x `columns` results in registers. Neighbouring threads take neighbouring
/// columns, so they read one element of `a`, and elements of `b` in different banks.
template <int rows, int columns, class Initial, class Store>
__device__ void multiply_patches(int m, int n, int terms, SharedFactor a, SharedFactor b,
                                 const Initial& initial, const Store& store) {
  const int down = (m + rows - 1) / rows;
  const int across = (n + columns - 1) / columns;
  WEFT_ROLLED
  for (int patch = static_cast<int>(threadIdx.x); patch < down * across; patch += mlp_threads) {
    // A patch that reaches past an edge repeats the last row or column, and does not store it.
    const int top = patch / across;
    const int left = patch - top * across;
    const auto row = [&](int y) { return lesser(top + y * down, m - 1); };
    const auto column = [&](int x) { return lesser(left + x * across, n - 1); };
    // NOLINTBEGIN(modernize-avoid-c-arrays): the emulator's sanitizers are slow with std::array.
    float sums[rows * columns];
    const float* a_rows[rows];
    const float* b_columns[columns];
    // NOLINTEND(modernize-avoid-c-arrays)
    WEFT_UNROLL
    for (int i = 0; i < rows * columns; ++i) {
      sums[i] = initial(row(i / columns), column(i % columns));
      a_rows[i / columns] = a.data + row(i / columns) * a.stride;
      b_columns[i % columns] = b.data + column(i % columns) * b.stride;
    }
    for (int term = 0; term < terms; ++term) {
      WEFT_UNROLL
      for (int i = 0; i < rows * columns; ++i) {
        sums[i] = __fmaf_rn(a_rows[i / columns][term * a.term_stride],
                            b_columns[i % columns][term * b.term_stride], sums[i]);
      }
    }
    WEFT_UNROLL
    for (int i = 0; i < rows * columns; ++i) {
      const int y = top + i / columns * down;
      const int x = left + i % columns * across;
      if (y < m && x < n) store(y, x, sums[i]);
    }
  }
}

/// Calls store(i, j, initial(i, j) + the sum of a(i, term) b(j, term)) for i < m and j < n. Terms
/// are added in their order, so a result does not depend on m and n. A large product makes 8
/// multiply-adds for each 6 numbers that it reads, and a small one is spread over more threads.
template <class Initial, class Store>
__device__ void multiply_in_block(int m, int n, int terms, SharedFactor a, SharedFactor b,
                                  const Initial& initial, const Store& store) {
  if (m * n > 2 * mlp_threads) {
    multiply_patches<2, 4>(m, n, terms, a, b, initial, store);
  } else {
    multiply_patches<1, 1>(m, n, terms, a, b, initial, store);
  }
}

/// A network, and where its arrays lie in a block's shared memory. All threads of the block must
/// call each __device__ function that returns nothing.
struct BlockMlp {
  static constexpr int max_tile = 32;
  static constexpr Index max_floats = (48 << 10) / sizeof(float);  // What every GPU gives a block.

  weft_mlp mlp{};
  int tile = 0;  ///< The most samples at a time. It is 0 if the network does not fit.
  std::array<int, WEFT_MLP_MAX_LAYERS> weights_at{};     ///< The biases follow the weights.
  std::array<int, WEFT_MLP_MAX_LAYERS + 1> values_at{};  ///< Each layer's input, and the output.
  int floats = 0;

  BlockMlp() = default;

  /// Takes the largest tile up to `wanted` that fits. The output is followed by `spare_outputs`
  /// more arrays of its size.
  BlockMlp(const weft_mlp& network, int wanted, int spare_outputs = 0) : mlp(network) {
    Index end = stash_floats;
    Index per_sample = pitch(mlp.layers[0].inputs) + spare_outputs * Index{pitch(output_size())};
    for (int i = 0; i < mlp.layer_count && end < max_floats; ++i) {
      const weft_dense_layer& layer = mlp.layers[i];
      weights_at[i] = static_cast<int>(end);
      end += layer.outputs * (Index{pitch(layer.inputs)} + 1);
      per_sample += pitch(layer.outputs);
    }
    if (end + per_sample > max_floats) return;
    tile = static_cast<int>(lesser<Index>(wanted, (max_floats - end) / per_sample));
    floats = static_cast<int>(end + tile * per_sample);
    values_at[0] = static_cast<int>(end);
    for (int i = 0; i < mlp.layer_count; ++i)
      values_at[i + 1] = values_at[i] + tile * pitch(mlp.layers[i].inputs);
  }

  /// The tile that gives each multiprocessor one block, if that is not too large. A small batch
  /// takes as long as one block does.
  static int tile_for(const Device& device, Index samples) {
    return static_cast<int>(
        lesser<Index>(ceil_div(samples, device.properties().multiProcessorCount), max_tile));
  }

  /// Rows have an odd length, so that a column lies in all banks.
  WEFT_KERNEL static int pitch(int width) { return width | 1; }

  [[nodiscard]] WEFT_KERNEL int input_size() const { return mlp.layers[0].inputs; }
  [[nodiscard]] WEFT_KERNEL int output_size() const {
    return mlp.layers[mlp.layer_count - 1].outputs;
  }
  [[nodiscard]] std::size_t shared_bytes() const { return floats * sizeof(float); }

  [[nodiscard]] __device__ float* weights(int layer) const {
    return static_cast<float*>(shared_memory()) + weights_at[layer];
  }
  [[nodiscard]] __device__ float* values(int layer) const {
    return static_cast<float*>(shared_memory()) + values_at[layer];
  }
  /// Sample n's row of the output, or of the spare array of that number.
  [[nodiscard]] __device__ float* outputs(int n, int spare = 0) const {
    return values(mlp.layer_count) + (spare * tile + n) * pitch(output_size());
  }

  __device__ void load_parameters() const {
    WEFT_ROLLED
    for (int number = 0; number < mlp.layer_count; ++number) {
      const weft_dense_layer layer = mlp.layers[number];
      float* const to = weights(number);
      const int padding = pitch(layer.inputs) - layer.inputs;
      for (int i = static_cast<int>(threadIdx.x); i < layer.outputs * layer.inputs;
           i += mlp_threads)
        to[i + i / layer.inputs * padding] = mlp.parameters[layer.weights + i];
      WEFT_ROLLED
      for (int i = static_cast<int>(threadIdx.x); i < layer.outputs; i += mlp_threads)
        to[layer.outputs * pitch(layer.inputs) + i] = mlp.parameters[layer.biases + i];
    }
  }

  /// Y = tanh(X W' + b) for each layer, on `count` samples whose features are observe(n, feature).
  /// It begins and ends with a barrier.
  template <class Observe>
  __device__ void forward(int count, const Observe& observe) const {
    __syncthreads();
    const int features = input_size();
    WEFT_ROLLED
    for (int i = static_cast<int>(threadIdx.x); i < count * features; i += mlp_threads) {
      const int n = i / features;
      const int feature = i - n * features;
      values(0)[n * pitch(features) + feature] =
          (observe(n, feature) - mlp.means[feature]) * mlp.scales[feature];
    }
    __syncthreads();
    WEFT_ROLLED
    for (int number = 0; number < mlp.layer_count; ++number) {
      const weft_dense_layer layer = mlp.layers[number];
      const int width = pitch(layer.inputs);
      const float* const biases = weights(number) + layer.outputs * width;
      float* const y = values(number + 1);
      const bool is_hidden = number + 1 < mlp.layer_count;
      multiply_in_block(
          count, layer.outputs, layer.inputs, {values(number), width, 1},
          {weights(number), width, 1}, [&](int /*n*/, int j) { return biases[j]; },
          [&](int n, int j, float sum) {
            y[n * pitch(layer.outputs) + j] = is_hidden ? std::tanh(sum) : sum;
          });
      __syncthreads();
    }
  }

  /// Follows forward() and a barrier. From the outputs' gradient dY in the first spare array,
  ///   dW = dY' X,  db = the sum of dY's rows,  and the dY before = (dY W) (1 - X^2),
  /// which replaces X. It sets the parameters' places in `gradient`, or with `adds`, adds to them.
  __device__ void backward(int count, float* gradient, bool adds) const {
    const float* dy = outputs(0, 1);
    WEFT_ROLLED
    for (int number = mlp.layer_count - 1; number >= 0; --number) {
      const weft_dense_layer layer = mlp.layers[number];
      const int width = pitch(layer.inputs);
      float* const x = values(number);
      float* const dw = gradient + layer.weights;
      multiply_in_block(
          layer.outputs, layer.inputs, count, {dy, 1, pitch(layer.outputs)}, {x, 1, width},
          [&](int j, int k) { return adds ? dw[j * layer.inputs + k] : 0; },
          [&](int j, int k, float sum) { dw[j * layer.inputs + k] = sum; });
      sum_rows(dy, count, layer.outputs, gradient + layer.biases, adds);
      if (number == 0) return;
      __syncthreads();
      multiply_in_block(
          count, layer.inputs, layer.outputs, {dy, pitch(layer.outputs), 1},
          {weights(number), 1, width}, [](int /*n*/, int /*k*/) { return 0.0F; },
          [&](int n, int k, float sum) {
            float& value = x[n * width + k];
            value = sum * (1 - value * value);
          });
      __syncthreads();
      dy = x;
    }
  }

  /// Adds up the rows of an array in shared memory.
  __device__ static void sum_rows(const float* array, int rows, int width, float* sums, bool adds) {
    WEFT_ROLLED
    for (int j = static_cast<int>(threadIdx.x); j < width; j += mlp_threads) {
      float sum = adds ? sums[j] : 0;
      for (int n = 0; n < rows; ++n) sum += array[n * pitch(width) + j];
      sums[j] = sum;
    }
  }
};

}  // namespace weft::gpu
