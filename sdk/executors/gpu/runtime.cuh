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

__device__ inline long long word_from_above(long long word, int distance) {
  return __shfl_down(word, distance);
}

inline hipError_t allocate_pinned(void** block, std::size_t bytes) {
  return hipHostMalloc(block, bytes, hipHostMallocDefault);
}
inline hipError_t free_pinned(void* block) { return hipHostFree(block); }

inline hipError_t update_graph(hipGraphExec_t executable, hipGraph_t graph) {
  hipGraphNode_t node = nullptr;
  hipGraphExecUpdateResult result{};
  return hipGraphExecUpdate(executable, graph, &node, &result);
}

#else

using DeviceProperties = cudaDeviceProp;
inline constexpr int device_type = WEFT_DEVICE_CUDA;

__device__ inline long long word_from_above(long long word, int distance) {
  return __shfl_down_sync(~0U, word, distance);
}

inline cudaError_t allocate_pinned(void** block, std::size_t bytes) {
  return cudaMallocHost(block, bytes);
}
inline cudaError_t free_pinned(void* block) { return cudaFreeHost(block); }

inline cudaError_t update_graph(cudaGraphExec_t executable, cudaGraph_t graph) {
  cudaGraphExecUpdateResultInfo result{};
  return cudaGraphExecUpdate(executable, graph, &result);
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

/// Only the emulator's memory can be checked by the address sanitizer.
inline void set_addressable(GPU(Stream_t), const void*, std::size_t, bool) {}

#else

using emulator::enqueue;
using emulator::set_addressable;
using emulator::shared_memory;

#endif

/// Whether a call has succeeded. It clears an error, or the next launch would report it.
inline bool succeeds(GPU(Error_t) status) {
  if (status != GPU(Success)) (void)GPU(GetLastError)();
  return status == GPU(Success);
}

inline void check(GPU(Error_t) status, const char* action) {
  if (succeeds(status)) return;
  throw Error(concat("the GPU failed to ", action, ": ", GPU(GetErrorString)(status)));
}

inline DeviceProperties properties_of(int device) {
  DeviceProperties properties{};
  check(GPU(GetDeviceProperties)(&properties, device), "describe itself");
  return properties;
}

}  // namespace weft::gpu
