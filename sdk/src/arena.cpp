#include <weft/sdk/arena.hpp>

#include <weft/sdk/range.hpp>

#include <utility>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace weft {
namespace {

constexpr Index alignment = 256;

// To the address sanitizer the block is one allocation, unless it is told about the buffers.
#ifdef __SANITIZE_ADDRESS__
void forbid(std::byte* memory, Index bytes) { ASAN_POISON_MEMORY_REGION(memory, bytes); }
void allow(std::byte* memory, Index bytes) { ASAN_UNPOISON_MEMORY_REGION(memory, bytes); }
#else
void forbid(std::byte* /*memory*/, Index /*bytes*/) {}
void allow(std::byte* /*memory*/, Index /*bytes*/) {}
#endif

/// Always leaves a gap after the buffer, where an overrun shows.
Index footprint(Index bytes) { return round_up(bytes + 1, alignment); }

std::string megabytes(Index bytes) { return concat(ceil_div(bytes, 1'000'000), " MB"); }

}  // namespace

Arena::Arena(std::unique_ptr<MemorySource> source) : source_(std::move(source)) {}

Arena::~Arena() { release_block(); }

void Arena::release_block() noexcept {
  if (block_ == nullptr) return;
  allow(block_, capacity_);
  source_->release(std::exchange(block_, nullptr), std::exchange(capacity_, 0));
}

void Arena::reserve(Index bytes) {
  peak_ = 0;
  if (bytes <= capacity_) return;
  if (!inside_.empty()) throw Error("memory was reserved while buffers were still in use");
  release_block();
  if (const Index available = source_->available(); bytes > available) {
    throw InputError(concat("the job needs ", megabytes(bytes), " of memory and ",
                            megabytes(available), " are available; make it smaller, or free some"));
  }
  block_ = source_->allocate(bytes);
  capacity_ = bytes;
  forbid(block_, capacity_);
}

std::byte* Arena::allocate(Index bytes) {
  const Index needed = footprint(bytes);
  Index offset = 0;  // Of the first gap that is long enough.
  for (const auto& [start, size] : inside_) {
    if (start - block_ - offset >= needed) break;
    offset = start - block_ + footprint(size);
  }
  peak_ = greater(peak_, offset + needed);

  if (offset + needed > capacity_) {
    return outside_.emplace(source_->allocate(needed), needed).first->first;
  }
  allow(block_ + offset, bytes);
  return inside_.emplace(block_ + offset, bytes).first->first;
}

void Arena::release(std::byte* memory) noexcept {
  if (const auto buffer = inside_.extract(memory)) forbid(memory, buffer.mapped());
  if (const auto buffer = outside_.extract(memory)) source_->release(memory, buffer.mapped());
}

}  // namespace weft
