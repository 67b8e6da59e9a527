// The backend `cuda` when nvcc compiles this file, and `hip` when hipcc does. It finds the GPUs,
// and lends one of them and a stream to each operation.
#include <executors/gpu/device.cuh>
#include <weft/sdk/plugin.hpp>

#include <sstream>
#include <string>
#include <vector>

namespace weft::gpu {
namespace {

#ifdef __HIPCC__

constexpr const char* vendor = "AMD";

std::string capability_of(const DeviceProperties& device) {
  const std::string name = device.gcnArchName;  // Such as gfx90a:sramecc+:xnack-
  return name.substr(0, name.find(':'));
}

bool has_code_for(const DeviceProperties& device) {
  return std::string(" " WEFT_GPU_ARCHITECTURES " ").find(' ' + capability_of(device) + ' ') !=
         std::string::npos;
}

#else

constexpr const char* vendor = "NVIDIA";

std::string capability_of(const DeviceProperties& device) {
  return concat(device.major, '.', device.minor);
}

/// Machine code (sm_) runs on later devices of the same major version, and PTX (compute_) on any
/// later one.
bool has_code_for(const DeviceProperties& device) {
  std::istringstream names(WEFT_GPU_ARCHITECTURES);
  for (std::string name; names >> name;) {
    const int built_for = std::stoi(name.substr(name.find('_') + 1));
    if (10 * device.major + device.minor < built_for) continue;
    if (name.starts_with("compute_") || device.major == built_for / 10) return true;
  }
  return false;
}

#endif

/// The runtime's numbers of the GPUs that this build has code for, and a remark on each other one.
struct DeviceList {
  std::vector<int> usable;
  std::vector<std::string> passed_over;
};

/// Throws with the reason if there is none to use.
DeviceList find_devices() {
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

const DeviceList& devices() {
  static const DeviceList list = find_devices();
  return list;
}

/// A line on each usable device. Only usable devices get a number, so that no rank is given an
/// unusable GPU.
std::vector<std::string> list_devices() {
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

/// Uses the caller's stream if there is one, and else creates one.
class StreamResources final : public Resources {
 public:
  explicit StreamResources(const Context& context)
      : table_{{device_type, devices().usable.at(context.device())}, context.stream()} {
    check(GPU(SetDevice)(table_.device.id), "start");
    if (table_.stream != nullptr) return;
    check(GPU(StreamCreateWithFlags)(&own_stream_, GPU(StreamNonBlocking)), "create a stream");
    table_.stream = own_stream_;
  }
  ~StreamResources() override {
    if (own_stream_ != nullptr) (void)GPU(StreamDestroy)(own_stream_);
  }

  [[nodiscard]] const void* extension(std::string_view name) const override {
    return name == WEFT_EXTENSION_STREAM ? &table_ : nullptr;
  }

 private:
  weft_stream table_;
  GPU(Stream_t) own_stream_ = nullptr;
};

}  // namespace
}  // namespace weft::gpu

void weft::define_plugin(Plugin& plugin) {
  plugin.name = plugin.lends_to = WEFT_FAMILY;
  plugin.summary = concat(gpu::vendor, " GPUs");
  plugin.rank = 40;
  if (plugin.name == "hip") {
    plugin.stands_in_for = "cuda";
    plugin.rank = 30;
  }
  plugin.probe = gpu::list_devices;
  plugin.lend = [](const Context& context) {
    return std::make_unique<gpu::StreamResources>(context);
  };
}
