// What the stand-ins for NVIDIA's libraries share.
#pragma once

#include <algorithm>
#include <vector>

#include "emulator/internal.hpp"
#include "emulator/libraries/libraries.hpp"

namespace emulator {

/// Whether WEFT_EMULATED_LIBRARIES has that value.
bool libraries_are(const char* state);

/// Runs one call of a library. Returns false, and prints the fault, if there is one.
bool library_call(const char* library, const std::function<void()>& body);

/// A handle belongs to the device that was current when it was created.
struct Handle {
  int device = current_device;
  cudaStream_t stream = nullptr;

  void check_device() const;
  void set_stream(cudaStream_t given);

  /// Queues one kernel, which also leaves NaNs at both ends of the workspace.
  void launch(void* workspace, std::size_t bytes, std::function<void()> compute) const;
};

void require_floats(const void* array, std::size_t count);
void require_workspace(const void* workspace, std::size_t bytes);

/// Alpha or beta, which lie on the host and are read during the call.
float scalar_at(const void* pointer);

/// A copy of an array, in which TF32 keeps 10 bits of each mantissa.
std::vector<float> read_operand(const void* array, std::size_t count, bool is_tf32);

/// result = value + beta * result. If beta is 0, the result is not read.
inline void blend(float& result, float value, float beta) {
  result = beta == 0 ? value : value + beta * result;
}

}  // namespace emulator
