// One GPU and the queue of work on it, which the backend lends: memory, copies, launches and
// graphs.
#pragma once

#include <weft/extensions/queue.h>
#include <weft/sdk/context.hpp>
#include <weft/sdk/executor.hpp>

#include <functional>
#include <memory>
#include <span>
#include <utility>

#include <executors/gpu/runtime.cuh>

namespace weft::gpu {

/// The largest block that a user may ask for.
inline constexpr int max_block_size = 1024;

/// A table that the operation's backend lends.
template <class Table>
const Table& borrow(const Context& context, const char* extension) {
  const auto* lent = context.extension<Table>(extension);
  if (lent == nullptr) throw Error("the backend lends no GPU");
  return *lent;
}

/// Only downloads and wait() wait for the device. A kernel that fails shows at the next of those.
class Device {
 public:
  static constexpr int device_type = gpu::device_type;

  Device(const weft_stream& lent, const weft_queue& queue)
      : id_(lent.device.id),
        properties_(properties_of(id_)),
        stream_(static_cast<GPU(Stream_t)>(lent.stream)),
        queue_(queue) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() = default;

  [[nodiscard]] const DeviceProperties& properties() const { return properties_; }
  [[nodiscard]] weft_device device() const { return {device_type, id_}; }
  [[nodiscard]] void* stream() const { return stream_; }
  [[nodiscard]] const weft_device_costs& costs() const { return *queue_.costs; }

  /// The current device belongs to the calling thread, which may change from one step to the next.
  void activate() const { check(GPU(SetDevice)(id_), "start"); }

  void upload(void* to, const void* from, Index bytes) const {
    call(queue_.upload, to, from, bytes);
  }
  void download(void* to, const void* from, Index bytes) const {
    const Transfer transfer{to, from, bytes};
    download_all({&transfer, 1});
  }
  void download_all(std::span<const Transfer> transfers) const {
    call(queue_.download, transfers.data(), std::ssize(transfers));
  }
  void copy(void* to, const void* from, Index bytes) const { call(queue_.copy, to, from, bytes); }
  void zero(void* to, Index bytes) const { call(queue_.zero, to, bytes); }
  void wait() const { call(queue_.wait); }

  template <class... Arguments>
  void launch(void (*kernel)(Arguments...), dim3 blocks, dim3 threads, std::size_t shared_bytes,
              const Arguments&... arguments) const {
    announce();
    enqueue(kernel, blocks, threads, shared_bytes, stream_, arguments...);
    check(GPU(GetLastError)(), "launch a kernel");
  }

  /// Call it before anything but launch() puts kernels on the stream, as a vendor's library does.
  void announce(int kernels = 1) const {
    call(queue_.announce, kernels);
    activate();
  }

  /// A copy on the device, for the next kernel alone. It may have up to 32 KiB.
  template <class T>
  [[nodiscard]] const T* as_parameters(std::span<const T> values) const {
    const void* copy = nullptr;
    call(queue_.parameters, values.data(), static_cast<Index>(values.size_bytes()), &copy);
    return static_cast<const T*>(copy);
  }

  /// Launches the work that body() queues as a graph, `times` times.
  template <class Body>
  void as_graph(const Body& body, const void* name, Index times = 1) const {
    for (Index launched = 0; times > 0; times -= launched) {
      call(queue_.begin_graph, name);
      try {
        body();
        launch_deferred();
      } catch (...) {
        weft_error ignored;
        queue_.end_graph(queue_.self, 1, &launched, &ignored);
        throw;
      }
      call(queue_.end_graph, times, &launched);
    }
  }

  [[nodiscard]] Event record_event() const {
    void* event = nullptr;
    call(queue_.record_event, &event);
    return {event, [&queue = queue_](void* own) { queue.release_event(queue.self, own); }};
  }

  [[nodiscard]] double seconds_between(const Event& from, const Event& to) const {
    double seconds = 0;
    call(queue_.elapsed, from.get(), to.get(), &seconds);
    return seconds;
  }

  /// Names in the run's report a vendor's library that the operation does without, and why.
  void note_fallback(const std::string& text) const { call(queue_.note_fallback, text.c_str()); }

 protected:
  [[nodiscard]] const weft_queue& queue() const { return queue_; }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    launch_deferred();
    abi::call(function, queue_.self, arguments...);
  }

  /// `launch` is called once, before anything else is queued. It replaces one that is still due.
  void defer(std::function<void()> launch) const { deferred_ = std::move(launch); }

  void launch_deferred() const {
    if (deferred_) std::exchange(deferred_, nullptr)();
  }

 private:
  int id_;
  DeviceProperties properties_;
  GPU(Stream_t) stream_;
  const weft_queue& queue_;
  mutable std::function<void()> deferred_;
};

/// Plain allocations, which the arena pools.
class DeviceMemory final : public MemorySource {
 public:
  DeviceMemory(const Context& context, const Device& device)
      : MemorySource(context), device_(device) {}

  std::byte* allocate(Index bytes) override {
    device_.activate();
    void* block = nullptr;
    check(GPU(Malloc)(&block, bytes), "allocate memory");
    return static_cast<std::byte*>(block);
  }

  /// A graph that has not been launched yet may use the block. Another call reports any failure.
  void release(std::byte* block, Index /*bytes*/) noexcept override {
    weft_error ignored;
    abi::guard(&ignored, [&] { device_.wait(); });
    succeeds(GPU(Free)(block));
  }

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

  void set_addressable(std::byte* memory, Index bytes, bool is_addressable) noexcept override {
    gpu::set_addressable(static_cast<GPU(Stream_t)>(device_.stream()), memory, bytes,
                         is_addressable);
  }

 private:
  const Device& device_;
};

}  // namespace weft::gpu
