// Clears many buffers with one kernel.
#pragma once

#include <weft/sdk/range.hpp>

#include <array>
#include <cstdint>

#include "handles.cuh"

namespace weft::gpu {

struct FillList {
  struct Fill {
    std::byte* start;
    Index bytes;
  };

  static constexpr int capacity = 96;

  std::array<Fill, capacity> fills{};
  int count = 0;
};

/// A row of blocks for each buffer. The aligned middle of a buffer is written in words of 16 bytes.
template <class List>
__global__ void zero_buffers(List list) {
  struct alignas(16) Word {
    std::uint64_t low, high;
  };
  const auto [start, bytes] = list.fills[blockIdx.y];
  const Index thread = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto head = lesser<Index>(-reinterpret_cast<std::uintptr_t>(start) % sizeof(Word), bytes);
  const Index words = (bytes - head) / 16;
  for (Index i = thread; i < words; i += Index{gridDim.x} * blockDim.x)
    reinterpret_cast<Word*>(start + head)[i] = {};
  if (thread < head) start[thread] = std::byte{};
  if (thread < (bytes - head) % 16) start[bytes - 1 - thread] = std::byte{};
}

inline void launch_fills(const FillList& list, GPU(Stream_t) stream) {
  constexpr Index threads = 256;
  constexpr Index bytes_per_block = 16 * threads * 16;
  Index blocks = 1;
  for (int i = 0; i < list.count; ++i)
    blocks = greater(blocks, ceil_div(list.fills[i].bytes, bytes_per_block));
  enqueue(zero_buffers<FillList>, dim3(lesser<Index>(blocks, 512), list.count), dim3(threads), 0,
          stream, list);
  check(GPU(GetLastError)(), "clear memory");
}

}  // namespace weft::gpu
