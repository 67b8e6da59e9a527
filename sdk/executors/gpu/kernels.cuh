// The executor's kernels. None assumes a warp of 32.
#pragma once

#include <weft/sdk/executor.hpp>

#include <array>

#include <executors/gpu/device.cuh>

namespace weft::gpu {

/// The `value` of the thread `distance` lanes higher in the warp, or lower if `distance` is
/// negative.
template <class T>
__device__ T from_lane(T value, int distance) {
  std::array<int, ceil_div(sizeof(T), sizeof(int))> words{};
  __builtin_memcpy(words.data(), &value, sizeof value);
  for (int& word : words) {
    word = distance > 0 ? word_from_above(word, distance) : word_from_below(word, -distance);
  }
  __builtin_memcpy(static_cast<void*>(&value), words.data(), sizeof value);
  return value;
}

/// The most threads in a block of `Kernel`. Specialise it for a kernel that needs more registers
/// than each thread of the largest block can have.
template <class Kernel>
inline constexpr int block_limit = max_block_size;

template <class Kernel>
__global__ void __launch_bounds__(block_limit<Kernel>)
    for_each_point(Range range, Index first_plane, Kernel kernel) {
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

/// A block for each row, with a thread for each of the reduction's lanes. The bound of one resident
/// block keeps the compiler from spilling registers to make room for more blocks.
template <class Reduction, class Kernel>
__global__ void __launch_bounds__(reduction_lanes, 1)
    reduce_each_row(Range range, Reduction reduction, Kernel kernel,
                    typename Reduction::Value* results) {
  using Result = typename Reduction::Value;
  const int lane = static_cast<int>(threadIdx.x);
  const Index y = range.y.begin + blockIdx.x;
  const Interval row = range.row(y);
  Result running{};
  for (Index plane = 0; plane < range.planes; ++plane) {
    for (Index x = row.begin + lane; x < row.end; x += reduction_lanes) {
      running = reduction(running, kernel(x, y, plane));
    }
  }

  // Lanes of different warps are combined in shared memory, and those of one warp by shuffles.
  auto* lanes = static_cast<Result*>(shared_memory());
  int half = reduction_lanes / 2;
  for (; half >= warpSize; half /= 2) {
    if (lane >= half && lane < 2 * half) lanes[lane] = running;
    __syncthreads();
    if (lane < half) running = reduction(running, lanes[lane + half]);
  }
  if (lane >= warpSize) return;
  for (; half > 0; half /= 2) running = reduction(running, from_lane(running, half));
  if (lane == 0) results[blockIdx.x] = running;
}

inline constexpr int scan_threads = 256;
inline constexpr int scan_items = 4;  // For each thread.
inline constexpr Index scan_span = scan_threads * scan_items;

/// Scans each span of the values by itself, and notes its total.
template <class T>
__global__ void __launch_bounds__(scan_threads) scan_spans(T* values, Index count, T* totals) {
  const int thread = static_cast<int>(threadIdx.x);
  const int lane = thread % warpSize;
  const int warp = thread / warpSize;
  const Index first = blockIdx.x * scan_span + thread * scan_items;
  const Index end = lesser(first + scan_items, count);

  T own = 0;
  for (Index i = first; i < end; ++i) own += values[i];
  T through = own;  // The sum up to this thread in its warp.
  for (int distance = 1; distance < warpSize; distance *= 2) {
    const T below = from_lane(through, -distance);
    if (lane >= distance) through += below;
  }

  auto* warp_totals = static_cast<T*>(shared_memory());
  if (lane == warpSize - 1) warp_totals[warp] = through;
  __syncthreads();
  T before = through - own;
  for (int earlier = 0; earlier < warp; ++earlier) before += warp_totals[earlier];

  if (thread == scan_threads - 1) totals[blockIdx.x] = before + own;
  for (Index i = first; i < end; ++i) {
    const T value = values[i];
    values[i] = before;
    before += value;
  }
}

struct AddSpanOffsets {
  Index* values;
  const Index* offsets;

  WEFT_KERNEL void operator()(Index i, Index /*y*/, Index /*plane*/) const {
    values[i] += offsets[i / scan_span];
  }
};

}  // namespace weft::gpu
