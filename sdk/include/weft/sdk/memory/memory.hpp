// An executor's memory, for host code that is compiled once. A tool's interface of kernels derives
// from it.
#pragma once

#include <weft/sdk/queueing.hpp>

#include <functional>
#include <vector>

namespace weft {

class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  virtual ~Memory() = default;

  virtual Arena& arena() = 0;
  virtual void upload(void* to, const void* from, Index bytes) = 0;
  virtual void download(void* to, const void* from, Index bytes) = 0;
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void zero(void* to, Index bytes) = 0;

  // These are as in queueing.hpp. The defaults suit memory that nothing is queued for.
  virtual void download_all(std::span<const Transfer> transfers) {
    for (const auto& [to, from, bytes] : transfers) download(to, from, bytes);
  }
  virtual void wait() {}
  [[nodiscard]] virtual bool runs_ahead() const { return false; }
  virtual Event record_event() { return record_time(); }
  virtual double seconds_between(const Event& from, const Event& to) {
    return seconds_between_times(from, to);
  }
  /// Graphs with the same `name`, which is any address, should mostly have the same kernels.
  virtual void as_named_graph(const void* /*name*/, const std::function<void()>& body) { body(); }

  template <class Body>
  void as_graph(const Body& body) {
    as_named_graph(&type_tag<Body>, body);
  }

  /// Its type is 0 if no other operation can use this memory.
  [[nodiscard]] virtual weft_device device() const = 0;
  [[nodiscard]] virtual void* stream() const = 0;

  [[nodiscard]] bool is_host() const { return device().type == WEFT_DEVICE_CPU; }

  template <class T>
  Buffer<T> zeros(Index count) {
    Buffer<T> buffer(arena(), count);
    zero(buffer.data(), buffer.bytes());
    return buffer;
  }

  template <class T>
  Buffer<T> put(const std::vector<T>& values) {
    Buffer<T> buffer(arena(), std::ssize(values));
    upload(buffer.data(), values.data(), buffer.bytes());
    return buffer;
  }

  template <class T>
  std::vector<T> get(const T* from, Index count) {
    std::vector<T> values(count);
    download(values.data(), from, count * Index{sizeof(T)});
    return values;
  }

  template <class T>
  std::vector<T> get(const Buffer<T>& buffer) {
    return get(buffer.data(), buffer.size());
  }
};

/// `Interface` is Memory, or a class derived from it.
template <Executor Ex, class Interface = Memory>
class MemoryOf : public Interface {
 public:
  explicit MemoryOf(Ex& ex) : ex_(ex) {}

  Arena& arena() override { return ex_.arena(); }
  void upload(void* to, const void* from, Index bytes) override { ex_.upload(to, from, bytes); }
  void download(void* to, const void* from, Index bytes) override { ex_.download(to, from, bytes); }
  void copy(void* to, const void* from, Index bytes) override { ex_.copy(to, from, bytes); }
  void zero(void* to, Index bytes) override { ex_.zero(to, bytes); }

  void download_all(std::span<const Transfer> transfers) override {
    weft::download_all(ex_, transfers);
  }
  void wait() override { wait_for(ex_); }
  [[nodiscard]] bool runs_ahead() const override { return weft::runs_ahead(ex_); }
  Event record_event() override { return weft::record_event(ex_); }
  double seconds_between(const Event& from, const Event& to) override {
    return weft::seconds_between(ex_, from, to);
  }
  void as_named_graph(const void* name, const std::function<void()>& body) override {
    weft::as_graph(ex_, body, name);
  }

  [[nodiscard]] weft_device device() const override { return device_of(ex_); }

  [[nodiscard]] void* stream() const override {
    if constexpr (requires { ex_.device(); }) {
      return ex_.stream();
    } else {
      return nullptr;
    }
  }

 protected:
  Ex& executor() { return ex_; }

 private:
  Ex& ex_;
};

}  // namespace weft
