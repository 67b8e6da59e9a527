// An executor's memory, for host code that is compiled once. A tool's interface of kernels derives
// from it.
#pragma once

#include <weft/sdk/executor.hpp>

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

  [[nodiscard]] weft_device device() const override {
    if constexpr (names_device) {
      return ex_.device();
    } else {
      return {Ex::shares_host_memory ? WEFT_DEVICE_CPU : 0, 0};
    }
  }

  [[nodiscard]] void* stream() const override {
    if constexpr (names_device) {
      return ex_.stream();
    } else {
      return nullptr;
    }
  }

 protected:
  Ex& executor() { return ex_; }

 private:
  static constexpr bool names_device = requires(Ex& ex) { ex.device(); };

  Ex& ex_;
};

}  // namespace weft
