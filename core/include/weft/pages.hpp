// Large blocks of main memory, straight from the operating system.
#pragma once

#include <sys/mman.h>
#include <cstddef>
#include <new>

namespace weft {

/// Throws std::bad_alloc if the system refuses.
inline std::byte* map_pages(std::size_t bytes) {
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  madvise(block, bytes, MADV_HUGEPAGE);  // A fifth of the cost of first touching small pages.
  return static_cast<std::byte*>(block);
}

inline void unmap_pages(std::byte* block, std::size_t bytes) noexcept { munmap(block, bytes); }

}  // namespace weft
