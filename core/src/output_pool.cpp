#include "output_pool.hpp"

#include <weft/pages.hpp>
#include <weft/system.hpp>

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

namespace weft {

void* OutputPool::allocate(Index bytes, int sharers) {
  // Sizes are rounded up, by an eighth or 64 kB at most, so that an output whose size changes a
  // little, such as a mesh, reuses its block.
  const auto step = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(bytes)) / 8);
  const Index unit = std::max<Index>(step, 65536);
  bytes = (std::max<Index>(bytes, 1) + unit - 1) / unit * unit;
  has_allocated_ = true;
  for (Block& block : blocks_) {
    if (!block.is_released || block.bytes != bytes || block.memory.use_count() > 1) continue;
    block.is_released = false;
    return block.memory.get();
  }
  forget_released_blocks();
  // Asking the system for its free memory takes longer than a small run.
  constexpr Index least_checked_bytes = 1 << 20;
  if (const Index available = bytes < least_checked_bytes ? bytes : available_memory(sharers);
      bytes > available) {
    constexpr Index megabyte = 1'000'000;
    throw InputError(concat("an output needs ", (bytes + megabyte - 1) / megabyte,
                            " MB of memory and ", available / megabyte,
                            " MB are available; make it smaller, or free some"));
  }
  const auto unmap = [bytes](std::byte* memory) { unmap_pages(memory, bytes); };
  blocks_.push_back({{map_pages(bytes), unmap}, bytes});
  return blocks_.back().memory.get();
}

// A caller often keeps each result until it has the next. Two sets of blocks can then take turns,
// so those of the last result stay, although the caller still has them.
void OutputPool::forget_released_blocks() {
  std::erase_if(blocks_, [&](const Block& block) {
    return block.is_released && (block.memory.use_count() == 1 || block.round != round_);
  });
}

void OutputPool::release(void* address) noexcept {
  if (std::exchange(has_allocated_, false)) ++round_;
  for (Block& block : blocks_) {
    if (block.memory.get() != address) continue;
    block.is_released = true;
    block.round = round_;
  }
}

std::shared_ptr<const void> OutputPool::block_at(const void* address) const {
  const std::less<> is_before;
  for (const Block& block : blocks_) {
    const void* start = block.memory.get();
    const void* end = block.memory.get() + block.bytes;
    if (!is_before(address, start) && is_before(address, end)) return block.memory;
  }
  return nullptr;
}

}  // namespace weft
