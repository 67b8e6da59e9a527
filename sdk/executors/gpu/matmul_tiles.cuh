// A matrix product in tiles of shared memory, for where there is no cuBLAS.
#pragma once

#include <numerics/linear/matmul.hpp>

#include <array>

#include <executors/gpu/device.cuh>

namespace weft::gpu {

inline constexpr int product_tile = 64;   // The side of the square of c that a block computes.
inline constexpr int product_depth = 16;  // The terms of each sum that it loads at a time.
inline constexpr int product_side = 16;   // The threads along each side of a block.
inline constexpr int product_patch = product_tile / product_side;
inline constexpr int product_threads = product_side * product_side;
inline constexpr int product_pitch = product_tile + 1;  // So that a column lies in many banks.

/// c[row][column] = sum of a[row][i] b[i][column], over the blockIdx.z-th `terms` values of i, into
/// the blockIdx.z-th matrix at c. A thread makes 16 products for each 8 numbers that it reads.
template <class T>
__global__ void __launch_bounds__(product_threads) multiply_tiles(Product product, Index terms) {
  auto* a_tile = static_cast<T*>(shared_memory());
  T* b_tile = a_tile + product_depth * product_pitch;
  const int thread = static_cast<int>(threadIdx.x);
  const int tx = thread % product_side;
  const int ty = thread / product_side;
  const Index top = Index{blockIdx.x} * product_tile;
  const Index left = Index{blockIdx.y} * product_tile;
  const Index end = lesser((blockIdx.z + 1) * terms, product.k);

  std::array<std::array<T, product_patch>, product_patch> sums{};
  for (Index first = blockIdx.z * terms; first < end; first += product_depth) {
    // Neighbouring threads read neighbours in memory, whether or not a factor is transposed.
    WEFT_ROLLED
    for (int n = thread; n < product_depth * product_tile; n += product_threads) {
      int i = product.a.is_transposed ? n / product_tile : n % product_depth;
      int j = product.a.is_transposed ? n % product_tile : n / product_depth;
      a_tile[i * product_pitch + j] =
          first + i < end && top + j < product.m ? product.a_at(top + j, first + i) : 0;
      i = product.b.is_transposed ? n % product_depth : n / product_tile;
      j = product.b.is_transposed ? n / product_depth : n % product_tile;
      b_tile[i * product_pitch + j] =
          first + i < end && left + j < product.n ? product.b_at(first + i, left + j) : 0;
    }
    __syncthreads();
    for (int i = 0; i < product_depth && top + ty < product.m && left + tx < product.n; ++i) {
      WEFT_UNROLL
      for (int y = 0; y < product_patch; ++y) {
        WEFT_UNROLL
        for (int x = 0; x < product_patch; ++x) {
          sums[y][x] += a_tile[i * product_pitch + y * product_side + ty] *
                        b_tile[i * product_pitch + x * product_side + tx];
        }
      }
    }
    __syncthreads();
  }

  T* c = product.c + blockIdx.z * product.m * product.n;
  WEFT_UNROLL
  for (int y = 0; y < product_patch; ++y) {
    WEFT_UNROLL
    for (int x = 0; x < product_patch; ++x) {
      const Index row = top + y * product_side + ty;
      const Index column = left + x * product_side + tx;
      if (row < product.m && column < product.n) c[row * product.n + column] = sums[y][x];
    }
  }
}

struct AddParts {
  const float* parts;
  float* whole;
  Index size, count;

  WEFT_KERNEL void operator()(Index i, Index /*y*/, Index /*plane*/) const {
    float sum = 0;
    for (Index part = 0; part < count; ++part) sum += parts[part * size + i];
    whole[i] = sum;
  }
};

/// The blocks that keep the device busy.
inline Index product_blocks(const Device& device) {
  return 4 * Index{device.properties().multiProcessorCount};
}

/// The most that tiled_matmul() allocates. A split product has fewer than twice those blocks.
inline Index tiled_scratch_bytes(const Device& device) {
  return 2 * product_blocks(device) * product_tile * product_tile * Index{sizeof(float)};
}

/// A weight gradient is a small matrix with a long sum, which is split until every multiprocessor
/// has blocks.
template <class Ex>
void tiled_matmul(Ex& ex, Product product) {
  constexpr Index fewest_terms = 4 * product_depth;
  const Index rows = ceil_div(product.m, product_tile);
  const Index columns = ceil_div(product.n, product_tile);
  const Index wanted = ceil_div(product_blocks(ex), rows * columns);
  const Index terms = round_up(greater(ceil_div(product.k, wanted), fewest_terms), product_depth);
  const Index splits = ceil_div(product.k, terms);

  // The buffer is released before the kernels have run, but its next user is queued behind them.
  const Index size = product.m * product.n;
  const Buffer<float> parts =
      splits > 1 ? Buffer<float>(ex.arena(), splits * size) : Buffer<float>();
  float* whole = product.c;
  if (splits > 1) product.c = parts.data();
  ex.launch(multiply_tiles<float>, dim3(rows, columns, splits), dim3(product_threads),
            2 * product_depth * product_pitch * sizeof(float), product, terms);
  if (splits > 1) ex.for_each({{0, size}, {0, 1}}, AddParts{parts.data(), whole, size, splits});
}

}  // namespace weft::gpu
