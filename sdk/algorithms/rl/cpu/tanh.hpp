// The one function outside oneDNN that a small network spends its time in.
#pragma once

#include <weft/sdk/simd.hpp>
#include <weft/tensor.hpp>

namespace weft::rl::cpu {

/// y = tanh(y + bias) in dense rows, to within 4e-7. A NaN stays one.
void add_and_tanh(Simd simd, float* values, const float* biases, Index rows, Index columns);

}  // namespace weft::rl::cpu
