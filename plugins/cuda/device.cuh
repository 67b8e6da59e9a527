// One GPU and one stream on it: memory, copies and launches, with every status checked.
#pragma once

#include <weft/sdk/arena.hpp>
#include <weft/sdk/context.hpp>

#include <string>
#include <vector>

#include "runtime.cuh"

namespace weft::gpu {

/// The largest block that a user may ask for.
inline constexpr int max_block_size = 1024;

inline DeviceProperties properties_of(int device) {
  DeviceProperties properties{};
  check(GPU(GetDeviceProperties)(&properties, device), "describe itself");
  return properties;
}

/// The runtime's numbers of the GPUs that this build has code for, and a remark on each other one.
struct Survey {
  std::vector<int> usable;
  std::vector<std::string> passed_over;
};

/// Throws with the reason if there is none to use.
inline Survey survey_devices() {
  int count = 0;  // With no driver, the call leaves it as it is.
  const GPU(Error_t) status = GPU(GetDeviceCount)(&count);
  if (status != GPU(Success) || count == 0) {
    (void)GPU(GetLastError)();
    throw Error(concat("no ", vendor, " GPU with a recent enough driver was found (",
                       GPU(GetErrorString)(status), ')'));
  }
  Survey survey;
  for (int id = 0; id < count; ++id) {
    const DeviceProperties device = properties_of(id);
    if (has_code_for(device)) {
      survey.usable.push_back(id);
    } else {
      survey.passed_over.push_back(concat(device.name, " has capability ", capability_of(device),
                                          ", and this build is for " WEFT_GPU_ARCHITECTURES));
    }
  }
  if (survey.usable.empty()) throw Error(join(survey.passed_over, "; "));
  return survey;
}

inline const Survey& devices() {
  static const Survey survey = survey_devices();
  return survey;
}

/// A line on each usable device. Only those get a number, so that no rank is handed another.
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

class Device {
 public:
  explicit Device(const Context& context)
      : id_(devices().usable.at(context.device())),
        properties_(properties_of(id_)),
        stream_(static_cast<GPU(Stream_t)>(context.stream())),
        owns_stream_(stream_ == nullptr) {
    activate();
    if (owns_stream_) {
      check(GPU(StreamCreateWithFlags)(&stream_, GPU(StreamNonBlocking)), "create a stream");
    }
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() {
    if (owns_stream_) (void)GPU(StreamDestroy)(stream_);
  }

  [[nodiscard]] const DeviceProperties& properties() const { return properties_; }

  [[nodiscard]] weft_device device() const { return {device_type, id_}; }
  [[nodiscard]] void* stream() const { return stream_; }

  /// The current device belongs to the calling thread, which may change from one step to the next.
  void activate() const { check(GPU(SetDevice)(id_), "start"); }

  /// These two wait, as the host's memory is then free to change.
  void upload(void* to, const void* from, Index bytes) const {
    transfer(to, from, bytes, GPU(MemcpyHostToDevice));
    wait();
  }
  void download(void* to, const void* from, Index bytes) const {
    transfer(to, from, bytes, GPU(MemcpyDeviceToHost));
    wait();
  }

  void copy(void* to, const void* from, Index bytes) const {
    transfer(to, from, bytes, GPU(MemcpyDeviceToDevice));
  }

  void zero(void* to, Index bytes) const {
    activate();
    if (bytes > 0) check(GPU(MemsetAsync)(to, 0, bytes, stream_), "clear memory");
  }

  /// Does not wait. A kernel that fails while it runs shows at the next call that does.
  template <class... Arguments>
  void launch(void (*kernel)(Arguments...), dim3 blocks, dim3 threads, std::size_t shared_bytes,
              const Arguments&... arguments) const {
    activate();
    enqueue(kernel, blocks, threads, shared_bytes, stream_, arguments...);
    check(GPU(GetLastError)(), "launch a kernel");
  }

 private:
  void transfer(void* to, const void* from, Index bytes, GPU(MemcpyKind) kind) const {
    activate();
    if (bytes > 0) check(GPU(MemcpyAsync)(to, from, bytes, kind, stream_), "copy");
  }

  void wait() const { check(GPU(StreamSynchronize)(stream_), "finish its work"); }

  int id_;
  DeviceProperties properties_;
  GPU(Stream_t) stream_;
  bool owns_stream_;
};

/// Plain allocations, which the arena pools.
class DeviceMemory final : public MemorySource {
 public:
  explicit DeviceMemory(const Device& device) : device_(device) {}

  std::byte* allocate(Index bytes) override {
    device_.activate();
    void* block = nullptr;
    check(GPU(Malloc)(&block, bytes), "allocate memory");
    return static_cast<std::byte*>(block);
  }

  /// It waits for the kernels that use the block. If it fails, so has a call that could say so.
  void release(std::byte* block, Index /*bytes*/) noexcept override { (void)GPU(Free)(block); }

  [[nodiscard]] Index available() const override {
    device_.activate();
    std::size_t free = 0;
    std::size_t total = 0;
    check(GPU(MemGetInfo)(&free, &total), "report its memory");
    return static_cast<Index>(free);
  }

  void write(std::byte* to, const std::byte* from, Index bytes) override {
    device_.upload(to, from, bytes);
  }
  void read(std::byte* to, const std::byte* from, Index bytes) override {
    device_.download(to, from, bytes);
  }

 private:
  const Device& device_;
};

}  // namespace weft::gpu
