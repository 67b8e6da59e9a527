// One GPU and one stream on it: memory, copies and launches, with every status checked.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/memory/arena.hpp>

#include <executors/gpu/runtime.cuh>

namespace weft::gpu {

/// The largest block that a user may ask for.
inline constexpr int max_block_size = 1024;

inline DeviceProperties properties_of(int device) {
  DeviceProperties properties{};
  check(GPU(GetDeviceProperties)(&properties, device), "describe itself");
  return properties;
}

/// The device and the stream that the operation's backend lends.
inline const weft_stream& borrow_stream(const Context& context) {
  const auto* lent = context.extension<weft_stream>(WEFT_EXTENSION_STREAM);
  if (lent == nullptr) throw Error("the backend lends no GPU");
  return *lent;
}

class Device {
 public:
  static constexpr int device_type = gpu::device_type;

  explicit Device(const weft_stream& lent)
      : id_(lent.device.id),
        properties_(properties_of(id_)),
        stream_(static_cast<GPU(Stream_t)>(lent.stream)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() = default;

  [[nodiscard]] const DeviceProperties& properties() const { return properties_; }

  [[nodiscard]] weft_device device() const { return {device_type, id_}; }
  [[nodiscard]] void* stream() const { return stream_; }

  /// The current device belongs to the calling thread, which may change from one step to the next.
  void activate() const { check(GPU(SetDevice)(id_), "start"); }

  /// These two wait for the copy, since the caller may change the host's memory afterwards.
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

  /// Freeing waits for the kernels that use the block. Another call reports any failure.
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
