// Finds the GPUs that this build can use, and tells whether they can be had now.
#pragma once

#include <executors/gpu/runtime.cuh>

#include <sstream>
#include <string>
#include <vector>

namespace weft::gpu {

#ifdef __HIPCC__

inline constexpr const char* vendor = "AMD";

inline std::string capability_of(const DeviceProperties& device) {
  const std::string name = device.gcnArchName;  // Such as gfx90a:sramecc+:xnack-
  return name.substr(0, name.find(':'));
}

inline bool has_code_for(const DeviceProperties& device) {
  return std::string(" " WEFT_GPU_ARCHITECTURES " ").find(' ' + capability_of(device) + ' ') !=
         std::string::npos;
}

inline int compute_mode_of(int id) { return properties_of(id).computeMode; }

/// HIP has only machine code, which any driver loads.
inline void require_recent_driver(const DeviceProperties& /*device*/) {}

#else

inline constexpr const char* vendor = "NVIDIA";

inline std::string capability_of(const DeviceProperties& device) {
  return concat(device.major, '.', device.minor);
}

/// Machine code (sm_) runs on later devices of the same major version, and PTX (compute_) on any
/// later one. `prefix` chooses among the two.
inline bool has_code_for(const DeviceProperties& device, const char* prefix = "") {
  std::istringstream names(WEFT_GPU_ARCHITECTURES);
  for (std::string name; names >> name;) {
    const int built_for = std::stoi(name.substr(name.find('_') + 1));
    if (!name.starts_with(prefix) || 10 * device.major + device.minor < built_for) continue;
    if (name.starts_with("compute_") || device.major == built_for / 10) return true;
  }
  return false;
}

inline int compute_mode_of(int id) {
  int mode = 0;
  check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, id), "describe itself");
  return mode;
}

/// A driver runs machine code from a later toolkit of its major version, but not its PTX.
inline void require_recent_driver(const DeviceProperties& device) {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "describe its driver");
  if (has_code_for(device, "sm_") || driver >= CUDART_VERSION) return;
  const auto name_of = [](int version) { return concat(version / 1000, '.', version % 1000 / 10); };
  throw Error(concat(
      "needs a driver for CUDA ", name_of(CUDART_VERSION),
      " to compile this build's PTX, and the driver is for ", name_of(driver),
      "; update it, or build with -DCMAKE_CUDA_ARCHITECTURES=", 10 * device.major + device.minor));
}

#endif

/// The runtime's numbers of the GPUs that this build has code for, and a remark on each other one.
struct DeviceList {
  std::vector<int> usable;
  std::vector<std::string> passed_over;
};

/// Throws with the reason if there is none to use.
inline DeviceList find_devices() {
  int count = 0;  // With no driver, the call leaves it as it is.
  const GPU(Error_t) status = GPU(GetDeviceCount)(&count);
  if (status != GPU(Success) || count == 0) {
    (void)GPU(GetLastError)();
    throw Error(concat("no ", vendor, " GPU with a recent enough driver was found (",
                       GPU(GetErrorString)(status), ')'));
  }
  DeviceList list;
  for (int id = 0; id < count; ++id) {
    const DeviceProperties device = properties_of(id);
    if (has_code_for(device)) {
      list.usable.push_back(id);
    } else {
      list.passed_over.push_back(concat(device.name, " has capability ", capability_of(device),
                                        ", and this build is for " WEFT_GPU_ARCHITECTURES));
    }
  }
  if (list.usable.empty()) throw Error(join(list.passed_over, "; "));
  return list;
}

inline const DeviceList& devices() {
  static const DeviceList list = find_devices();
  return list;
}

/// A line on each usable device. Only usable devices get a number, so that no rank is given an
/// unusable GPU.
inline std::vector<std::string> list_devices() {
  std::vector<std::string> lines;
  for (const int id : devices().usable) {
    const DeviceProperties device = properties_of(id);
    lines.push_back(concat("device ", lines.size(), ": ", device.name, ", ",
                           device.multiProcessorCount, " multiprocessors, ",
                           device.totalGlobalMem >> 20U, " MiB, capability ",
                           capability_of(device)));
  }
  for (const std::string& remark : devices().passed_over) lines.back() += "; not used: " + remark;
  return lines;
}

/// Throws for the faults that show without a context on the device.
inline void require_permitted(int id) {
  if (compute_mode_of(id) == GPU(ComputeModeProhibited)) {
    throw Error(
        "is in the compute mode 'prohibited'; have an administrator change that, or use another "
        "--device or --backend");
  }
  require_recent_driver(properties_of(id));
}

/// It is never launched. A template, so that it may be defined in a header.
template <class Unused>
__global__ void do_nothing() {}

/// Creates this process's context on the device, and loads the backend's code there. Only that
/// shows whether another process has a device that is in exclusive mode.
inline void acquire_device(int number) {
  const int id = devices().usable.at(number);
  require_permitted(id);
  if (const GPU(Error_t) status = GPU(SetDevice)(id); !succeeds(status)) {
    const std::string cause = compute_mode_of(id) == GPU(ComputeModeDefault)
                                  ? concat("cannot be started (", GPU(GetErrorString)(status), ')')
                                  : "is in exclusive mode, and another process has it";
    throw Error(cause + "; try again later, or use another --device or --backend");
  }
  GPU(FuncAttributes) attributes{};
  const auto* kernel = reinterpret_cast<const void*>(&do_nothing<void>);
  if (const GPU(Error_t) status = GPU(FuncGetAttributes)(&attributes, kernel); !succeeds(status)) {
    throw Error(concat("cannot load this build's code (", GPU(GetErrorString)(status),
                       "); update the driver, or build for capability ",
                       capability_of(properties_of(id))));
  }
}

inline void inspect_device(int number) {
  const int id = devices().usable.at(number);
  compute_mode_of(id) == GPU(ComputeModeDefault) ? require_permitted(id) : acquire_device(number);
}

}  // namespace weft::gpu
