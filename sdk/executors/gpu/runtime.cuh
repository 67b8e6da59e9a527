// The differences between CUDA and HIP. Everything else in this folder is written once.
#pragma once

#include <weft/error.hpp>

#include <cstddef>

#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#else
// A plain C++ compiler gets the emulator, which is in Weft's tests and is not installed.
#include <emulator/cuda_runtime.hpp>
#define GPU(name) cuda##name
#endif

namespace weft::gpu {

#if defined(__HIPCC__)

using DeviceProperties = hipDeviceProp_t;
inline constexpr int device_type = WEFT_DEVICE_ROCM;

__device__ inline int word_from_above(int word, int distance) {
  return __shfl_down(word, distance);
}
__device__ inline int word_from_below(int word, int distance) { return __shfl_up(word, distance); }

#else

using DeviceProperties = cudaDeviceProp;
inline constexpr int device_type = WEFT_DEVICE_CUDA;

__device__ inline int word_from_above(int word, int distance) {
  return __shfl_down_sync(~0U, word, distance);
}
__device__ inline int word_from_below(int word, int distance) {
  return __shfl_up_sync(~0U, word, distance);
}

#endif

#if defined(__HIPCC__) || defined(__CUDACC__)

template <class... Arguments>
void enqueue(void (*kernel)(Arguments...), dim3 blocks, dim3 threads, std::size_t shared_bytes,
             GPU(Stream_t) stream, const Arguments&... arguments) {
  // clang-format off
  kernel<<<blocks, threads, shared_bytes, stream>>>(arguments...);
  // clang-format on
}

/// The block's dynamic shared memory, of the size that the launch asked for.
__device__ inline void* shared_memory() {
  extern __shared__ double2 bytes[];
  return bytes;
}

#else

using emulator::enqueue;
using emulator::shared_memory;

#endif

inline void check(GPU(Error_t) status, const char* action) {
  if (status == GPU(Success)) return;
  (void)GPU(GetLastError)();  // Clears the error, or the next launch would report it.
  throw Error(concat("the GPU failed to ", action, ": ", GPU(GetErrorString)(status)));
}

}  // namespace weft::gpu
