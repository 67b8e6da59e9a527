#include "emulator/libraries/shared.hpp"

#include <bit>
#include <cstdio>
#include <cstdlib>

namespace emulator {

bool libraries_are(const char* state) {
  const char* given = std::getenv("WEFT_EMULATED_LIBRARIES");
  return given != nullptr && std::strcmp(given, state) == 0;
}

// The emulator is loaded already, so its name alone finds it.
std::string file_of(const char* stem, int /*version*/) {
  return libraries_are("missing") ? std::string(stem) + "-missing.so" : "libweft_emulator.so";
}

bool library_call(const char* library, const std::function<void()>& body) {
  if (call(body) == cudaSuccess) return true;
  std::fprintf(stderr, "%s: %s\n", library, cudaGetErrorString(cudaGetLastError()));
  return false;
}

void Handle::check_device() const {
  require(device == current_device, "the handle belongs to another device");
}

void Handle::set_stream(cudaStream_t given) {
  require(!is_capturing(given), "a library cannot start during a capture");
  stream = given;
}

void Handle::launch(void* workspace, std::size_t bytes, std::function<void()> compute) const {
  push(stream, {Command::kernel, [=, compute = std::move(compute)] {
                  ++seen.kernels;
                  if (const std::size_t end = std::min<std::size_t>(bytes, 4096); end > 0) {
                    std::memset(workspace, 0xFF, end);
                    std::memset(static_cast<std::byte*>(workspace) + bytes - end, 0xFF, end);
                  }
                  compute();
                }});
}

void require_floats(const void* array, std::size_t count) {
  require(is_on_device(array, count * sizeof(float)), "an array is not within device memory");
  require(reinterpret_cast<std::uintptr_t>(array) % sizeof(float) == 0, "an array is misaligned");
}

void require_workspace(const void* workspace, std::size_t bytes) {
  require(is_on_device(workspace, bytes), "the workspace is not within device memory");
  require(reinterpret_cast<std::uintptr_t>(workspace) % 256 == 0, "the workspace is misaligned");
}

float scalar_at(const void* pointer) {
  require(pointer != nullptr && !is_on_device(pointer, 1), "alpha or beta is not on the host");
  return *static_cast<const float*>(pointer);
}

std::vector<float> read_operand(const void* array, std::size_t count, bool is_tf32) {
  const auto* first = static_cast<const float*>(array);
  std::vector<float> values(first, first + count);
  if (!is_tf32) return values;
  for (float& value : values)
    value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~0x1FFFU);
  return values;
}

}  // namespace emulator
