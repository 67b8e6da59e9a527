// Matrix products in an executor's memory.
#pragma once

#include <weft/sdk/executor.hpp>

namespace weft {

/// A dense, row-major matrix, or the transpose of one.
struct Factor {
  const float* data;
  bool is_transposed = false;
};

/// c = a b, where a is m x k and b is k x n. m, n and k are at least 1.
struct Product {
  Factor a, b;
  float* c;
  Index m, n, k;
  bool allows_tf32 = false;  ///< Whether the factors may be rounded to 10 bits of mantissa.

  [[nodiscard]] WEFT_KERNEL Index a_pitch() const { return a.is_transposed ? m : k; }
  [[nodiscard]] WEFT_KERNEL Index b_pitch() const { return b.is_transposed ? k : n; }

  [[nodiscard]] WEFT_KERNEL float a_at(Index row, Index i) const {
    return a.data[a.is_transposed ? i * m + row : row * k + i];
  }
  [[nodiscard]] WEFT_KERNEL float b_at(Index i, Index column) const {
    return b.data[b.is_transposed ? column * k + i : i * n + column];
  }

  WEFT_KERNEL void operator()(Index column, Index row, Index /*plane*/) const {
    float sum = 0;
    for (Index i = 0; i < k; ++i) sum += a_at(row, i) * b_at(i, column);
    c[row * n + column] = sum;
  }
};

/// An executor with a matmul() of its own may add in any order, and use fused multiply-adds.
template <Executor Ex>
void matmul(Ex& ex, const Product& product) {
  if constexpr (requires { ex.matmul(product); }) {
    ex.matmul(product);
  } else {
    ex.for_each(Range{.x = {0, product.n}, .y = {0, product.m}, .cost = product.k}, product);
  }
}

/// The most bytes that any matmul() takes from the arena while it runs.
template <Executor Ex>
Index matmul_scratch_bytes(const Ex& ex) {
  if constexpr (requires { ex.matmul_scratch_bytes(); }) {
    return ex.matmul_scratch_bytes();
  } else {
    return 0;
  }
}

}  // namespace weft
