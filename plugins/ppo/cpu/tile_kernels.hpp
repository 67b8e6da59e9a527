// The arithmetic of a small MLP on a tile of samples, vectorised with Highway.
#pragma once

#include <executors/cpu/simd.hpp>
#include <weft/sdk/range.hpp>

namespace weft::ppo::cpu {

/// The product a b, and the matrix c that its result goes to. b and c are dense. Matrices are
/// padded with zeros to the two multiples, so that no kernel has a remainder.
struct TileProduct {
  static constexpr Index row_multiple = 4, column_multiple = 16;

  const float* a;  ///< Element (i, k) is at i * row_step + k * depth_step.
  Index row_step, depth_step;
  const float* b;  ///< depth x columns
  float* c;        ///< rows x columns
  Index rows, columns, depth;
};

/// The three products of a dense layer. A row's result does not depend on its place in the tile.
struct TileProducts {
  /// c = tanh(a b + biases)
  void (*forward)(const TileProduct& product, const float* biases);

  /// c = (a b) (1 - y^2), element by element. Adds the rows of c to `bias_gradient`.
  void (*backward)(const TileProduct& product, const float* y, float* bias_gradient);

  /// c += a b
  void (*accumulate)(const TileProduct& product);
};

/// Products with bfloat16 factors and float32 sums. Each 32-bit element of a and b holds two
/// factors that follow each other in depth, so `depth` counts pairs.
struct Bfloat16Kernels {
  TileProducts products;  ///< Their tanh is right to 6e-5.

  /// TileProducts::forward with that tanh and with float32 factors, for a first layer.
  void (*forward_first)(const TileProduct& product, const float* biases);

  /// Each rounds a dense matrix, and makes a pair of every two columns, or of every two rows.
  void (*pair_columns)(const float* matrix, Index rows, Index columns, float* pairs);
  void (*pair_rows)(const float* matrix, Index rows, Index columns, float* pairs);
};

/// y = x W' + biases, for a layer with few outputs. x and W have dense rows of `inputs`.
struct OutputProduct {
  const float *x, *weights, *biases;
  float* y;
  Index rows, inputs, outputs;
  Index pitch;  ///< Of y.
};

struct TileKernels {
  TileProducts products;
  void (*forward_outputs)(const OutputProduct& product);
  const Bfloat16Kernels* bfloat16;  ///< Null unless they are faster on this processor.

  /// The functions for an instruction set.
  static TileKernels with(Simd simd);
};

}  // namespace weft::ppo::cpu
