// The hot loops of a small network that oneDNN does not cover, vectorised with Highway.
#pragma once

#include <executors/cpu/simd.hpp>
#include <numerics/linear/matmul.hpp>

namespace weft::ppo::cpu {

struct Vectors {
  /// y = tanh(y + bias) in dense rows, to within 4e-7. A NaN stays a NaN.
  void (*add_and_tanh)(float* values, const float* biases, Index rows, Index columns);

  /// Computes a product that has a side of at most 8, such as that of a head or of a bias's
  /// gradient. A library takes longer to set those up than to multiply. Returns false for any other
  /// product.
  bool (*multiply_if_thin)(const Product& product);

  /// The functions for an instruction set.
  static Vectors with(Simd simd);
};

}  // namespace weft::ppo::cpu
