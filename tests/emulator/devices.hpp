// The emulator's driver, and the states of its devices. cuda_runtime.hpp includes it.
//
// WEFT_EMULATED_DRIVER is the driver's version, such as 12080. WEFT_EMULATED_STATES has a word for
// each device:
//   free        The default.
//   exclusive   It is in exclusive mode, and free.
//   taken       It is in exclusive mode, and another process has it.
//   prohibited  It is in the compute mode of that name.
//   unloadable  Its driver fails to load any code.
//   guarded     It looks free, but a context on it aborts the process.
#pragma once

inline constexpr int CUDART_VERSION = 13000;  // NOLINT(readability-identifier-naming): as in CUDA.

enum cudaDeviceAttr : std::uint8_t { cudaDevAttrComputeMode = 20 };
enum cudaComputeMode : std::uint8_t {
  cudaComputeModeDefault = 0,
  cudaComputeModeProhibited = 2,
  cudaComputeModeExclusiveProcess = 3
};
struct cudaFuncAttributes {};

cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
