// An executor's memory: blocks, reserved for a run and carved into buffers.
#pragma once

#include <weft/extensions/placement.h>
#include <weft/tensor.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <type_traits>
#include <vector>

namespace weft {

class Context;

/// Where an arena's blocks come from.
class MemorySource {
 public:
  MemorySource() = default;
  /// In a dry run, such a source tells the host what its arena is about to take.
  explicit MemorySource(const Context& context);
  MemorySource(const MemorySource&) = delete;
  MemorySource& operator=(const MemorySource&) = delete;
  virtual ~MemorySource() = default;

  /// Aligned to at least 256 bytes. Throws if the memory cannot be had.
  virtual std::byte* allocate(Index bytes) = 0;
  virtual void release(std::byte* block, Index bytes) noexcept = 0;
  [[nodiscard]] virtual Index available() const = 0;

  /// These copy the canaries to and from a block, after all the work that is queued.
  virtual void write(std::byte* to, const std::byte* from, Index bytes) = 0;
  virtual void read(std::byte* to, const std::byte* from, Index bytes) = 0;

  /// Tells the address sanitizer, to which a block is one allocation, where the buffers are.
  virtual void set_addressable(std::byte* memory, Index bytes, bool is_addressable) noexcept;

  /// Comes before allocate(), with all the bytes that the run will then hold.
  void plan(Index bytes) const;

 private:
  const weft_memory_plan* plan_ = nullptr;
};

/// Main memory, in huge pages where the system has them.
std::unique_ptr<MemorySource> host_memory(const Context& context);

/// Fresh memory costs ten times as much to write as used memory, so blocks are kept from one run
/// to the next, and space that one phase of a run gives back serves the next phase.
///
/// With WEFT_CANARIES set, as `weft check` has it, each buffer lies between canaries, and releasing
/// one whose canaries have changed aborts the process. With WEFT_FILL set to a byte's value, each
/// new buffer is filled with that byte, so that a read of uninitialised memory shows.
class Arena {
 public:
  explicit Arena(std::unique_ptr<MemorySource> source);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  /// The most bytes that are in use while `allocate_buffers` runs. It gets an arena that has no
  /// memory behind it, and must only create and destroy buffers. Call it with the same constructors
  /// that the run uses, so that the estimate and the allocations have one description.
  [[nodiscard]] Index measure(const std::function<void(Arena&)>& allocate_buffers) const;

  /// Makes room for `bytes` more at once. Throws InputError with both numbers if they cannot be had
  /// along with `other_bytes`, which the run takes from the same memory outside the arena.
  void reserve(Index bytes, Index other_bytes = 0);

  /// Uninitialised. A buffer that fits in no block gets a new block.
  std::byte* allocate(Index bytes);
  void release(std::byte* memory) noexcept;

  /// The most bytes that were in use since reserve(), gaps included.
  [[nodiscard]] Index peak() const;

 private:
  struct Block {
    std::byte* start;
    Index capacity;
    Index peak = 0;
    std::map<std::byte*, Index> buffers{};  // The live buffers and their sizes, with canaries.

    /// The offset of the first gap that is long enough, which may reach past the capacity.
    [[nodiscard]] Index find_gap(Index bytes) const;
  };

  Block& block_that_fits(Index bytes, Index other_bytes = 0);
  void release_idle_blocks() noexcept;
  void check_canaries(const std::byte* buffer, Index bytes) noexcept;

  std::unique_ptr<MemorySource> source_;
  std::vector<Block> blocks_;
  std::vector<std::byte> canaries_;  // The bytes on each side of a buffer; usually none.
  std::optional<std::byte> fill_;
  bool only_measures_ = false;
};

/// An uninitialised array in an arena, which must outlive it.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  Buffer(Arena& arena, Index size)
      : size_(size), data_(reinterpret_cast<T*>(arena.allocate(bytes())), Release{&arena}) {}

  [[nodiscard]] T* data() const { return data_.get(); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index bytes() const { return size_ * Index{sizeof(T)}; }

 private:
  struct Release {
    Arena* arena;
    void operator()(T* data) const { arena->release(reinterpret_cast<std::byte*>(data)); }
  };

  Index size_ = 0;
  std::unique_ptr<T, Release> data_{nullptr, Release{nullptr}};
};

}  // namespace weft
