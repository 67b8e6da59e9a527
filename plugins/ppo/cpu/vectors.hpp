// What a small network spends its time in outside oneDNN, for the instruction set that was chosen.
#pragma once

#include <executors/cpu/simd.hpp>
#include <numerics/linear/matmul.hpp>

namespace weft::ppo::cpu {

struct Vectors {
  /// y = tanh(y + bias) in dense rows, to within 4e-7. A NaN stays one.
  void (*add_and_tanh)(float* values, const float* biases, Index rows, Index columns);

  /// Does a product with a side of a few numbers, such as a head's or a bias's, where a library
  /// takes longer to get ready than to multiply. Returns false for any other.
  bool (*multiply_if_thin)(const Product& product);

  static Vectors with(Simd simd);
};

}  // namespace weft::ppo::cpu
