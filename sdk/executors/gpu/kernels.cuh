// The executor's kernels. None assumes a warp of 32. Each does nothing if its `stop` is set: see
// repeat_until().
#pragma once

#include <weft/sdk/executor.hpp>

#include <array>

#include <executors/gpu/device.cuh>

namespace weft::gpu {

__device__ inline bool is_set(const int* stop) { return stop != nullptr && *stop != 0; }

/// The `value` of the thread `distance` lanes higher in the warp.
template <class T>
__device__ T from_lane(T value, int distance) {
  std::array<long long, ceil_div(sizeof(T), sizeof(long long))> words{};
  __builtin_memcpy(words.data(), &value, sizeof value);
  for (long long& word : words) word = word_from_above(word, distance);
  __builtin_memcpy(static_cast<void*>(&value), words.data(), sizeof value);
  return value;
}

/// The most threads in a block of `Kernel`. Specialise it for a kernel that needs more registers
/// than each thread of the largest block can have.
template <class Kernel>
inline constexpr int block_limit = max_block_size;

/// Specialise it as 1 for a kernel whose registers the compiler would spill to make room for more
/// resident blocks. 0 leaves that to the compiler.
template <class Kernel>
inline constexpr int least_resident_blocks = 0;

template <class Kernel>
__global__ void __launch_bounds__(block_limit<Kernel>, least_resident_blocks<Kernel>)
    for_each_point(Range range, Index first_plane, Kernel kernel, const int* stop) {
  if (is_set(stop)) return;
  const Index x = range.x.begin + Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const Index y = range.y.begin + Index{blockIdx.y} * blockDim.y + threadIdx.y;
  if (y < range.y.end && range.row(y).contains(x)) kernel(x, y, first_plane + blockIdx.z);
}

inline constexpr int tile_side = 8;

/// A block for each cube of a 3-D grid, whose threads then share what they read in its cache.
template <class Kernel>
__global__ void __launch_bounds__(tile_side* tile_side* tile_side)
    for_each_in_tile(Range range, Index lines, Kernel kernel) {
  const Index x = range.x.begin + blockIdx.x * tile_side + threadIdx.x;
  const Index y = blockIdx.y * tile_side + threadIdx.y;
  const Index row = (range.y.begin / lines + blockIdx.z * tile_side + threadIdx.z) * lines + y;
  if (y < lines && range.y.contains(row) && range.row(row).contains(x)) kernel(x, row, 0);
}

/// Folds the results of a block's reduction_lanes threads in halves. Thread 0 gets the total.
template <class Reduction>
__device__ auto fold_block(Reduction reduction, typename Reduction::Value running) {
  // Lanes of different warps are combined in shared memory, and those of one warp by shuffles.
  auto* lanes = static_cast<typename Reduction::Value*>(shared_memory());
  const int lane = static_cast<int>(threadIdx.x);
  int half = reduction_lanes / 2;
  for (; half >= warpSize; half /= 2) {
    if (lane >= half && lane < 2 * half) lanes[lane] = running;
    __syncthreads();
    if (lane < half) running = reduction(running, lanes[lane + half]);
  }
  if (lane >= warpSize) return running;
  for (; half > 0; half /= 2) running = reduction(running, from_lane(running, half));
  return running;
}

/// Reduces the block's row of the range. Thread 0 gets the result.
template <class Reduction, class Kernel>
__device__ auto reduce_own_row(const Range& range, Reduction reduction, const Kernel& kernel) {
  const Index y = range.y.begin + blockIdx.x;
  const Interval row = range.row(y);
  typename Reduction::Value running{};
  for (Index plane = 0; plane < range.planes; ++plane) {
    for (Index x = row.begin + threadIdx.x; x < row.end; x += reduction_lanes) {
      running = reduction(running, kernel(x, y, plane));
    }
  }
  return fold_block(reduction, running);
}

/// A block for each row, with a thread for each of the reduction's lanes. The bound of one resident
/// block keeps the compiler from spilling registers to make room for more blocks.
template <class Reduction, class Kernel>
__global__ void __launch_bounds__(reduction_lanes, 1)
    reduce_each_row(Range range, Reduction reduction, Kernel kernel,
                    typename Reduction::Value* results) {
  const auto result = reduce_own_row(range, reduction, kernel);
  if (threadIdx.x == 0) results[blockIdx.x] = result;
}

/// The global memory in which the blocks of reduce_all_rows() leave their results.
struct RowResults {
  volatile double* values;  ///< Volatile, since another block has written them during the kernel.
  unsigned* finished;       ///< Counts the blocks. It is 0 before and after the kernel.
};

/// As reduce_each_row(). The block that ends last folds the rows, and calls finish(total).
template <class Reduction, class Kernel, class Finish>
__global__ void __launch_bounds__(reduction_lanes, 1)
    reduce_all_rows(Range range, Reduction reduction, Kernel kernel, Finish finish, RowResults rows,
                    const int* stop) {
  if (is_set(stop)) return;
  const double own = reduce_own_row(range, reduction, kernel);
  double& is_last = static_cast<double*>(shared_memory())[0];  // fold_block() leaves this one free.
  if (threadIdx.x == 0) {
    rows.values[blockIdx.x] = own;
    __threadfence();
    is_last = atomicInc(rows.finished, gridDim.x - 1) == gridDim.x - 1 ? 1 : 0;
  }
  __syncthreads();
  if (is_last == 0) return;

  __threadfence();
  double running = 0;
  for (unsigned row = threadIdx.x; row < gridDim.x; row += reduction_lanes)
    running = reduction(running, rows.values[row]);
  const double total = fold_block(reduction, running);
  if (threadIdx.x == 0) finish(total);
}

}  // namespace weft::gpu
