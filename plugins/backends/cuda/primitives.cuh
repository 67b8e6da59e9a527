// The one file that sees CUB and rocPRIM. They are slow to compile, so the backend has their
// kernels for all operations. With no scratch memory, each function only sets the bytes that it
// needs.
#pragma once

#include <weft/extensions/queue.h>
#include <executors/gpu/runtime.cuh>
#include <weft/sdk/range.hpp>

#if defined(__HIPCC__)
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>
#elif defined(__CUDACC__)
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#else
#include <emulator/cub.hpp>
#endif

namespace weft::gpu {

/// The kernels that CUB launches: a histogram, its scan, and a pass for each byte of the keys.
inline int kernels_of_sort(const weft_sort& sort) {
  return 2 + static_cast<int>(ceil_div(sort.key_bits, 8));
}
inline constexpr int kernels_of_scan = 2;

#ifdef __HIPCC__

/// Returns whether the sorted pairs are in the spare arrays.
inline bool sort_pairs(const weft_sort& sort, void* scratch, std::size_t& bytes,
                       hipStream_t stream) {
  rocprim::double_buffer keys(sort.keys, sort.spare_keys);
  rocprim::double_buffer values(sort.values, sort.spare_values);
  check(rocprim::radix_sort_pairs(scratch, bytes, keys, values, static_cast<unsigned>(sort.count),
                                  0, sort.key_bits, stream),
        "sort");
  return keys.current() != sort.keys;
}

inline void exclusive_sum(Index* values, Index count, void* scratch, std::size_t& bytes,
                          hipStream_t stream) {
  check(rocprim::exclusive_scan(scratch, bytes, values, values, Index{0}, count,
                                rocprim::plus<Index>(), stream),
        "scan");
}

#else

/// Returns whether the sorted pairs are in the spare arrays.
inline bool sort_pairs(const weft_sort& sort, void* scratch, std::size_t& bytes,
                       cudaStream_t stream) {
  cub::DoubleBuffer<std::uint32_t> keys(sort.keys, sort.spare_keys);
  cub::DoubleBuffer<std::uint32_t> values(sort.values, sort.spare_values);
  check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, static_cast<int>(sort.count),
                                        0, sort.key_bits, stream),
        "sort");
  return keys.Current() != sort.keys;
}

inline void exclusive_sum(Index* values, Index count, void* scratch, std::size_t& bytes,
                          cudaStream_t stream) {
  check(cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, static_cast<int>(count),
                                      stream),
        "scan");
}

#endif

}  // namespace weft::gpu
