// The little in which CUDA and HIP differ. Everything else in this folder is written once.
#pragma once

#include <weft/error.hpp>

#include <cstddef>
#include <sstream>
#include <string>

#if defined(__HIPCC__)
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#else
#include <emulator/cuda_runtime.hpp>  // The tests' stand-in, for a plain C++ compiler.
#define GPU(name) cuda##name
#endif

namespace weft::gpu {

#if defined(__HIPCC__)

using DeviceProperties = hipDeviceProp_t;
inline constexpr const char* backend_name = "hip";
inline constexpr const char* vendor = "AMD";
inline constexpr int device_type = WEFT_DEVICE_ROCM;

inline std::string capability_of(const DeviceProperties& device) {
  const std::string name = device.gcnArchName;  // Such as gfx90a:sramecc+:xnack-
  return name.substr(0, name.find(':'));
}

inline bool has_code_for(const DeviceProperties& device) {
  return std::string(" " WEFT_GPU_ARCHITECTURES " ").find(' ' + capability_of(device) + ' ') !=
         std::string::npos;
}

__device__ inline int word_from_above(int word, int distance) {
  return __shfl_down(word, distance);
}
__device__ inline int word_from_below(int word, int distance) { return __shfl_up(word, distance); }

#else

using DeviceProperties = cudaDeviceProp;
inline constexpr const char* backend_name = WEFT_GPU_BACKEND;
inline constexpr const char* vendor = "NVIDIA";
inline constexpr int device_type = WEFT_DEVICE_CUDA;

inline std::string capability_of(const DeviceProperties& device) {
  return concat(device.major, '.', device.minor);
}

/// Machine code (sm_) runs on later devices of the same major version, and PTX (compute_) on any
/// later one.
inline bool has_code_for(const DeviceProperties& device) {
  std::istringstream names(WEFT_GPU_ARCHITECTURES);
  for (std::string name; names >> name;) {
    const int built_for = std::stoi(name.substr(name.find('_') + 1));
    if (10 * device.major + device.minor < built_for) continue;
    if (name.starts_with("compute_") || device.major == built_for / 10) return true;
  }
  return false;
}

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

/// The bytes that the launch asked for.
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
  (void)GPU(GetLastError)();  // Or the next launch would be blamed for it.
  throw Error(concat("the GPU failed to ", action, ": ", GPU(GetErrorString)(status)));
}

}  // namespace weft::gpu
