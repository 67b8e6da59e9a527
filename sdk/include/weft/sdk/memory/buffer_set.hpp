// Arrays that are allocated together, cleared together and released together.
#pragma once

#include <weft/sdk/memory/memory.hpp>

#include <cstddef>
#include <vector>

namespace weft {

/// The bytes in `rows` rows. A size that would overflow becomes one that no machine has.
inline Index saturated_bytes(Index rows, Index row_bytes) {
  constexpr Index too_many = Index{1} << 61;
  return row_bytes > 0 && rows > too_many / row_bytes ? too_many : rows * row_bytes;
}

/// Owns the arrays behind a struct of plain pointers, such as one that is passed to a kernel.
class BufferSet {
 public:
  BufferSet() = default;
  explicit BufferSet(Arena& arena) : arena_(&arena) {}

  /// An uninitialised array of `rows` x `columns`, which lasts as long as the set.
  template <class T>
  T* add(Index rows, Index columns = 1) {
    const Index bytes = saturated_bytes(rows, saturated_bytes(columns, sizeof(T)));
    return reinterpret_cast<T*>(buffers_.emplace_back(*arena_, bytes).data());
  }

  /// Fills every array with zeros. `memory` is the one that the arena belongs to.
  void zero(Memory& memory) const {
    for (const Buffer<std::byte>& buffer : buffers_) memory.zero(buffer.data(), buffer.size());
  }

 private:
  Arena* arena_ = nullptr;
  std::vector<Buffer<std::byte>> buffers_;
};

}  // namespace weft
