#include <weft/sdk/arena.hpp>
#include <weft/sdk/context.hpp>

#include <sys/mman.h>
#include <cstring>
#include <new>

namespace weft {
namespace {

class HostMemory final : public MemorySource {
 public:
  explicit HostMemory(const Context& context) : context_(context) {}

  std::byte* allocate(Index bytes) override {
    void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED) throw std::bad_alloc();
    madvise(block, bytes, MADV_HUGEPAGE);  // A fifth of the cost of first touching small pages.
#ifdef __SANITIZE_ADDRESS__
    std::memset(block, 0xFF, bytes);  // NaNs, so that reading before writing shows.
#endif
    return static_cast<std::byte*>(block);
  }

  void release(std::byte* block, Index bytes) noexcept override { munmap(block, bytes); }

  [[nodiscard]] Index available() const override { return context_.available_memory(); }

  void write(std::byte* to, const std::byte* from, Index bytes) override {
    std::memcpy(to, from, bytes);
  }
  void read(std::byte* to, const std::byte* from, Index bytes) override {
    std::memcpy(to, from, bytes);
  }

 private:
  const Context& context_;
};

}  // namespace

std::unique_ptr<MemorySource> host_memory(const Context& context) {
  return std::make_unique<HostMemory>(context);
}

}  // namespace weft
