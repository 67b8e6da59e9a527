// What the emulator's own sources share. The stand-ins for NVIDIA's libraries use it too.
#pragma once

#include <functional>
#include <stdexcept>

#include "emulator/cuda_runtime.hpp"

namespace emulator {

inline constexpr std::size_t total_memory = std::size_t{4} << 30U;
inline constexpr std::size_t shared_limit = 48 << 10;
inline constexpr unsigned thread_limit = 1024;

extern thread_local int current_device;
extern Counts seen;

/// Runs one call of the runtime, while no other thread can. A fault becomes the call's error. The
/// functions below may be used only within such a call.
cudaError_t call(const std::function<void()>& body);

inline void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

// Memory.

bool is_on_device(const void* memory, std::size_t bytes);
/// Whether the word is an address in host memory or in freed device memory.
bool is_forbidden_pointer(std::uintptr_t word);

/// Device memory can be touched while an object of this class lives.
struct DeviceAccess {
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

// Streams.

struct Command {
  /// Bookkeeping is the emulator's own, and is no node of a graph.
  enum Kind : std::uint8_t { kernel, copy, fill, bookkeeping };

  Kind kind;
  std::function<void()> run;  ///< It may touch device memory, and throw a fault.
};

/// Appends a command to the stream, or to the graph that the stream is capturing.
void push(cudaStream_t stream, Command command);

bool is_capturing(cudaStream_t stream);

/// Runs all that is on the stream, and throws the first fault.
void finish(cudaStream_t stream);
void finish_all_streams();

}  // namespace emulator
