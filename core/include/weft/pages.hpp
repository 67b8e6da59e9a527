// Large blocks of main memory, straight from the operating system.
#pragma once

#include <sys/mman.h>
#include <cstddef>
#include <cstdint>
#include <new>

namespace weft {

constexpr std::size_t huge_page_bytes = 2 << 20;

/// The bytes that are mapped for a block. First touching a huge page costs about as much as
/// touching a quarter of it in small pages, so a smaller block, or a smaller end of one, gets small
/// pages.
constexpr std::size_t mapped_bytes(std::size_t bytes) {
  constexpr std::size_t largest_small_page = 64 << 10;
  const bool ends_small = bytes % huge_page_bytes <= huge_page_bytes / 4;
  const std::size_t unit = ends_small ? largest_small_page : huge_page_bytes;
  return (bytes + unit - 1) / unit * unit;
}

/// Throws std::bad_alloc if the system refuses.
inline std::byte* map_pages(std::size_t bytes) {
  bytes = mapped_bytes(bytes);
  const std::size_t slack = bytes < huge_page_bytes ? 0 : huge_page_bytes;
  void* mapping =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  auto* block = static_cast<std::byte*>(mapping);
  if (slack == 0) return block;

  // A huge page lies on a multiple of its size. The slack on both sides is given back.
  const std::size_t before = -reinterpret_cast<std::uintptr_t>(block) % huge_page_bytes;
  if (before > 0) munmap(block, before);
  block += before;
  madvise(block, bytes, MADV_HUGEPAGE);
  munmap(block + bytes, slack - before);
  return block;
}

inline void unmap_pages(std::byte* block, std::size_t bytes) noexcept {
  munmap(block, mapped_bytes(bytes));
}

}  // namespace weft
