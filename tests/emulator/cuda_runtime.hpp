// As much of CUDA as Weft uses, on the CPU, so that the real kernels run where there is no GPU.
//
// Blocks run one after the other, with a fibre for each thread. It is strict where hardware is, and
// where hardware only misbehaves now and then:
//   - A stream runs its work only when the host or another stream has to wait for it, so a missing
//     wait changes results. A copy reads pinned memory only then.
//   - Blocks run in a shuffled order, so a race between them changes results. WEFT_EMULATED_SEED
//     chooses the order.
//   - Device memory cannot be touched outside a launch or a copy, and a kernel's arguments must not
//     point to host memory or to freed memory.
//   - Shared memory starts as NaNs and has exactly the size asked for. Threads run from barrier to
//     barrier, upwards in even blocks and downwards in odd ones, so a missing barrier changes
//     results.
//   - All threads of a block must reach each barrier, and all of a warp each shuffle.
//   - Launches have NVIDIA's limits on their sizes, and captures its rules.
// Device 0 has warps of 32, and device 1 of 64. Both have capability 7.5, unless
// WEFT_EMULATED_CAPABILITIES says otherwise, as in "61 86".
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <type_traits>
#include <utility>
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
long long __shfl_down_sync(unsigned mask, long long value, int distance);

// A double holds the product exactly, and is many times as quick as the C library's fmaf().
inline float __fmaf_rn(float a, float b, float c) { return static_cast<float>(double{a} * b + c); }

// Only one thread runs at a time.
inline void __threadfence() {}
inline unsigned atomicInc(unsigned* counter, unsigned last) {
  return std::exchange(*counter, *counter >= last ? 0 : *counter + 1);
}
inline void atomicAdd(unsigned long long* sum, unsigned long long value) { *sum += value; }
inline void atomicMax(unsigned long long* most, unsigned long long value) {
  if (value > *most) *most = value;
}

enum cudaError_t : std::uint8_t { cudaSuccess, cudaErrorEmulated };
enum cudaMemcpyKind : std::uint8_t {
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice
};
enum cudaStreamCaptureMode : std::uint8_t { cudaStreamCaptureModeRelaxed };
inline constexpr unsigned cudaStreamNonBlocking = 1;
inline constexpr unsigned cudaEventDefault = 0, cudaEventDisableTiming = 2;

using cudaStream_t = struct EmulatedStream*;
using cudaEvent_t = struct EmulatedEvent*;
using cudaGraph_t = struct EmulatedGraph*;
using cudaGraphExec_t = struct EmulatedExecutable*;
using cudaGraphNode_t = void*;
struct cudaGraphExecUpdateResultInfo {};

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
#include "emulator/devices.hpp"

cudaError_t cudaMalloc(void** block, std::size_t bytes);
cudaError_t cudaFree(void* block);
cudaError_t cudaMallocHost(void** block, std::size_t bytes);
cudaError_t cudaFreeHost(void* block);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t from, cudaEvent_t to);

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, std::size_t* count);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags);
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable);
cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);

namespace emulator {

/// `words` are those of the kernel's arguments. A fault is left for cudaGetLastError(), or if it
/// shows only when the kernel runs, for the next wait.
void enqueue_grid(dim3 blocks, dim3 threads, std::size_t shared_bytes, cudaStream_t stream,
                  std::span<const std::uintptr_t> words, std::function<void()> thread);

/// Tells the address sanitizer, in the stream's order, whether kernels may touch this memory.
void set_addressable(cudaStream_t stream, const void* memory, std::size_t bytes,
                     bool is_addressable);

/// What the emulator itself has seen on all streams, to compare with Weft's own counts.
struct Counts {
  std::int64_t kernels = 0;  ///< With fills, copies within the device and calls to libraries.
  std::int64_t instantiations = 0, waits = 0;
  std::int64_t bytes_to_device = 0, bytes_to_host = 0;
  std::int64_t pageable_bytes = 0;  ///< Those of both that were not in pinned memory.
};
Counts counts();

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
             cudaStream_t stream, const Arguments&... arguments) {
  static_assert((std::is_trivially_copyable_v<Arguments> && ...));
  static_assert((sizeof(Arguments) + ... + 0) <= 4096);  // NOLINT(bugprone-sizeof-expression)
  std::vector<std::uintptr_t> words;
  (append_words(arguments, words), ...);
  enqueue_grid(blocks, threads, shared_bytes, stream, words, [=] { kernel(arguments...); });
}

}  // namespace emulator
