// The emulator's devices and errors.
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <sstream>
#include <string>
#include <utility>

#include "emulator/internal.hpp"

using namespace emulator;

namespace {

constexpr int devices = 2;

std::mutex one_at_a_time;
thread_local cudaError_t last_status = cudaSuccess;
thread_local std::string last_fault;

/// The device's word in an environment variable that has one for each device.
std::string setting_of(int device, const char* variable, const char* usual) {
  require(device >= 0 && device < devices, "no such device");
  const char* text = std::getenv(variable);
  if (text == nullptr) return usual;
  std::istringstream words(text);
  std::string word;
  for (int i = 0; i <= device; ++i) words >> word;
  return word;
}

std::string state_of(int device) { return setting_of(device, "WEFT_EMULATED_STATES", "free"); }

}  // namespace

thread_local int emulator::current_device = 0;
Counts emulator::seen;

cudaError_t emulator::call(const std::function<void()>& body) {
  const std::scoped_lock lock(one_at_a_time);
  try {
    body();
    return cudaSuccess;
  } catch (const std::runtime_error& fault) {
    last_fault = fault.what();
    return last_status = cudaErrorEmulated;
  }
}

Counts emulator::counts() {
  const std::scoped_lock lock(one_at_a_time);
  return seen;
}

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaSuccess ? "no error" : last_fault.c_str();
}

cudaError_t cudaGetLastError() { return std::exchange(last_status, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = devices;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] {
    const int capability = std::stoi(setting_of(device, "WEFT_EMULATED_CAPABILITIES", "75"));
    *properties = {"",           capability / 10, capability % 10, 1,
                   thread_limit, total_memory,    shared_limit};
    std::snprintf(properties->name, sizeof properties->name, "an emulator with warps of %d",
                  32 << device);
  });
}

cudaError_t cudaSetDevice(int device) {
  return call([&] {
    const std::string state = state_of(device);
    if (state == "guarded") std::abort();
    require(state != "taken" && state != "prohibited", "the device is busy or unavailable");
    current_device = device;
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  const char* text = std::getenv("WEFT_EMULATED_DRIVER");
  *version = text != nullptr ? std::stoi(text) : CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int device) {
  return call([&] {
    const std::string state = state_of(device);
    *value = state == "prohibited" ? cudaComputeModeProhibited : cudaComputeModeDefault;
    if (state == "exclusive" || state == "taken") *value = cudaComputeModeExclusiveProcess;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, const void* kernel) {
  return call([&] {
    require(kernel != nullptr, "no such kernel");
    require(state_of(current_device) != "unloadable", "no kernel image is available");
  });
}
