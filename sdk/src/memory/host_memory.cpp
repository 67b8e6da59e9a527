#include <weft/pages.hpp>
#include <weft/sdk/context.hpp>
#include <weft/sdk/memory/device_tensor.hpp>

#include <cstring>
#include <limits>

namespace weft {
namespace {

class HostMemory final : public MemorySource {
 public:
  /// With a null allocator, blocks come from the operating system.
  HostMemory(const Context& context, const weft_allocator* allocator)
      : MemorySource(context), context_(context), allocator_(allocator) {}

  std::byte* allocate(Index bytes) override {
    void* block = nullptr;
    if (allocator_ != nullptr) {
      abi::call(allocator_->allocate, allocator_->self, bytes, &block);
    } else {
      block = map_pages(bytes);
    }
#ifdef __SANITIZE_ADDRESS__
    std::memset(block, 0xFF, bytes);  // NaNs, so that reading before writing shows.
#endif
    return static_cast<std::byte*>(block);
  }

  /// An output stays addressable when it is released, since the host may be reading it on another
  /// thread.
  void set_addressable(std::byte* memory, Index bytes, bool is_addressable) noexcept override {
    if (is_addressable || !holds_output_)
      MemorySource::set_addressable(memory, bytes, is_addressable);
    holds_output_ |= is_addressable && allocator_ != nullptr;
  }

  void release(std::byte* block, Index bytes) noexcept override {
    if (allocator_ != nullptr) {
      allocator_->release(allocator_->self, block);
    } else {
      unmap_pages(block, bytes);
    }
  }

  /// The host's allocator checks for itself, since it may reuse a block. Asking the system is slow.
  [[nodiscard]] Index available() const override {
    return allocator_ != nullptr ? std::numeric_limits<Index>::max() : context_.available_memory();
  }

  void write(std::byte* to, const std::byte* from, Index bytes) override {
    std::memcpy(to, from, bytes);
  }
  void read(std::byte* to, const std::byte* from, Index bytes) override {
    std::memcpy(to, from, bytes);
  }

 private:
  const Context& context_;
  const weft_allocator* allocator_;
  bool holds_output_ = false;
};

}  // namespace

std::unique_ptr<MemorySource> host_memory(const Context& context) {
  return std::make_unique<HostMemory>(context, nullptr);
}

// The output has an arena to itself, which gives it canaries.
DeviceTensor allocate_output(const Context& context, weft_dtype dtype,
                             const std::vector<Index>& shape) {
  struct Output {
    explicit Output(std::unique_ptr<MemorySource> source) : arena(std::move(source)) {}

    Arena arena;
    DeviceTensor array;
  };
  const auto* allocator = context.extension<weft_allocator>(WEFT_EXTENSION_ALLOCATOR);
  const auto output = std::make_shared<Output>(std::make_unique<HostMemory>(context, allocator));
  output->array = allocate(output->arena, dtype, shape);
  return {output->array.view, {output, output->array.storage.get()}};
}

}  // namespace weft
