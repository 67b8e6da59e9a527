// The memory behind WEFT_EXTENSION_ALLOCATOR.
#pragma once

#include <weft/tensor.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace weft {

/// Fresh memory costs ten times as much to write as used memory. So a block that the operation has
/// released is given out again, unless the caller has kept it.
class OutputPool {
 public:
  /// Throws InputError if it needs new memory, and available_memory(sharers) is too little.
  void* allocate(Index bytes, int sharers);
  void release(void* address) noexcept;

  /// A share in the block that holds this address, or null.
  [[nodiscard]] std::shared_ptr<const void> block_at(const void* address) const;

 private:
  struct Block {
    std::shared_ptr<std::byte> memory;
    Index bytes;
    bool is_released = false;
    Index round = 0;  ///< The round in which the block was released.
  };

  void forget_released_blocks();

  std::vector<Block> blocks_;
  Index round_ = 0;  // A round is a run of releases with no allocation between them.
  bool has_allocated_ = false;
};

}  // namespace weft
