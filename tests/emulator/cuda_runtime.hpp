// As much of CUDA as Weft uses, on the CPU, so that the real kernels run where there is no GPU.
//
// Blocks run one after the other, with a fibre for each thread. It is strict where hardware is, and
// where hardware only misbehaves now and then:
//   - Device memory cannot be touched outside a launch or a copy, and a kernel's arguments must not
//     point to host memory.
//   - Shared memory starts as NaNs and has exactly the size asked for. Threads run from barrier to
//     barrier, upwards in even blocks and downwards in odd ones, so a missing barrier changes
//     results.
//   - All threads of a block must reach each barrier, and all of a warp each shuffle.
//   - Launches have NVIDIA's limits on their sizes.
// Device 0 has warps of 32, and device 1 of 64. Nothing is asynchronous. Both have capability 7.5,
// unless WEFT_EMULATED_CAPABILITIES says otherwise, as in "61 86".
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier, modernize-avoid-c-arrays): these are CUDA's names.
#define __global__
#define __device__
#define __launch_bounds__(...)
#define WEFT_GPU_ARCHITECTURES "sm_75 compute_90"

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
};

// The emulator is a shared library, so that the backend and all operations see one device.
#pragma GCC visibility push(default)

extern dim3 threadIdx, blockIdx, blockDim, gridDim;
extern int warpSize;

void __syncthreads();
int __shfl_down_sync(unsigned mask, int value, int distance);
int __shfl_up_sync(unsigned mask, int value, int distance);

enum cudaError_t : std::uint8_t { cudaSuccess, cudaErrorEmulated };
enum cudaMemcpyKind : std::uint8_t {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice
};
inline constexpr unsigned cudaStreamNonBlocking = 1;
using cudaStream_t = struct EmulatedStream*;

struct cudaDeviceProp {
  char name[64];
  int major, minor, multiProcessorCount, maxThreadsPerBlock;
  std::size_t totalGlobalMem, sharedMemPerBlock;
};
// NOLINTEND(bugprone-reserved-identifier, modernize-avoid-c-arrays)

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaMalloc(void** block, std::size_t bytes);
cudaError_t cudaFree(void* block);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

namespace emulator {

/// `words` are those of the kernel's arguments. A fault is left for cudaGetLastError().
void run_grid(dim3 blocks, dim3 threads, std::size_t shared_bytes,
              std::span<const std::uintptr_t> words, const std::function<void()>& thread);

void* shared_memory();

#pragma GCC visibility pop

template <class T>
void append_words(T argument, std::vector<std::uintptr_t>& words) {
#if __has_builtin(__builtin_clear_padding)  // Else stale bytes could pass for pointers.
  __builtin_clear_padding(&argument);
  const std::size_t end = words.size();
  words.resize(end + sizeof(T) / sizeof(std::uintptr_t) + 1);
  std::memcpy(&words[end], &argument, sizeof(T));
#endif
}

template <class... Arguments>
void enqueue(void (*kernel)(Arguments...), dim3 blocks, dim3 threads, std::size_t shared_bytes,
             cudaStream_t /*stream*/, const Arguments&... arguments) {
  static_assert((std::is_trivially_copyable_v<Arguments> && ...));
  static_assert((sizeof(Arguments) + ... + 0) <= 4096);  // NOLINT(bugprone-sizeof-expression)
  std::vector<std::uintptr_t> words;
  (append_words(arguments, words), ...);
  run_grid(blocks, threads, shared_bytes, words, [&] { kernel(arguments...); });
}

}  // namespace emulator
