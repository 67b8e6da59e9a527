// The CUDA backend's own source, compiled as C++ against the emulator.
#include <cuda/backend.cu>  // NOLINT(bugprone-suspicious-include)
