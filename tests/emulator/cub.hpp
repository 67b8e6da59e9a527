// Stand-ins for the calls to CUB. They check their arguments, and run in the stream's order.
#pragma once

#include <array>

#include "emulator/cuda_runtime.hpp"

#pragma GCC visibility push(default)

namespace cub {

template <class T>
struct DoubleBuffer {
  DoubleBuffer(T* current, T* alternate) : buffers{current, alternate} {}

  [[nodiscard]] T* Current() const { return buffers[selector]; }
  [[nodiscard]] T* Alternate() const { return buffers[1 - selector]; }

  std::array<T*, 2> buffers;
  int selector = 0;
};

struct DeviceRadixSort {
  static cudaError_t SortPairs(void* scratch, std::size_t& bytes, DoubleBuffer<std::uint32_t>& keys,
                               DoubleBuffer<std::uint32_t>& values, int count, int begin_bit,
                               int end_bit, cudaStream_t stream);
};

struct DeviceScan {
  static cudaError_t ExclusiveSum(void* scratch, std::size_t& bytes, const std::int64_t* from,
                                  std::int64_t* to, int count, cudaStream_t stream);
};

}  // namespace cub

#pragma GCC visibility pop
