// The emulator's device memory and pinned memory, and copies between them.
#include <sys/mman.h>
#include <map>
#include <memory>

#include "emulator/internal.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

using namespace emulator;

namespace {

/// The size of each block by its address. They are never destroyed, since blocks outlive main().
using Blocks = std::map<std::uintptr_t, std::size_t>;
Blocks& allocations = *new Blocks;
Blocks& pinned = *new Blocks;

int accesses = 0;  // The live objects of DeviceAccess.

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(*-int-to-ptr)
}

bool contains(const Blocks& blocks, std::uintptr_t address, std::size_t bytes) {
  auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return false;
  --after;
  return address + bytes <= after->first + after->second;
}

void* map_block(Blocks& blocks, std::size_t bytes) {
  void* block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(block != MAP_FAILED, "out of memory");
  blocks[address_of(block)] = bytes;
  return block;
}

/// Freeing waits for all streams, though not for work that is still being captured. The addresses
/// stay reserved, so that a stale pointer is always a fault, whatever the process maps later.
void unmap_block(Blocks& blocks, void* block) {
  finish_all_streams();
  const auto allocation = blocks.extract(address_of(block));
  require(!allocation.empty(), "that is no allocation");
  require(mmap(block, allocation.mapped(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
               0) == block,
          "out of memory");
}

/// A memory protection key, or -1 where the system has none. With a key, one instruction opens or
/// closes all device memory. Without one, that takes a call to mprotect() for each allocation.
const int protection_key = pkey_alloc(0, PKEY_DISABLE_ACCESS);

void close_to_host(void* block, std::size_t bytes) {
  if (protection_key >= 0) {
    pkey_mprotect(block, bytes, PROT_READ | PROT_WRITE, protection_key);
  } else {
    mprotect(block, bytes, PROT_NONE);
  }
}

void open_device_memory(bool is_open) {
  if (protection_key >= 0) {
    pkey_set(protection_key, is_open ? 0 : PKEY_DISABLE_ACCESS);
    return;
  }
  for (const auto& [start, bytes] : allocations) {
    mprotect(pointer_to(start), bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

/// As CUDA does, it reads ordinary memory at once, and waits before it returns with any written.
void copy_pageable(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                   cudaStream_t stream) {
  require(!is_capturing(stream), "a graph can copy only to and from pinned memory");
  seen.pageable_bytes += static_cast<std::int64_t>(bytes);
  if (kind == cudaMemcpyHostToDevice) {
    const auto* start = static_cast<const std::byte*>(from);
    push(stream, {Command::copy, [to, copy = std::vector(start, start + bytes)] {
                    std::memcpy(to, copy.data(), copy.size());
                  }});
  } else {
    push(stream, {Command::copy, [=] { std::memcpy(to, from, bytes); }});
    finish(stream);
  }
}

}  // namespace

DeviceAccess::DeviceAccess() {
  if (accesses++ == 0) open_device_memory(true);
}
DeviceAccess::~DeviceAccess() {
  if (--accesses == 0) open_device_memory(false);
}

bool emulator::is_on_device(const void* memory, std::size_t bytes) {
  return contains(allocations, address_of(memory), bytes);
}

// Sizes and indices are far smaller than the address of any stack, heap or mapping.
bool emulator::is_forbidden_pointer(std::uintptr_t word) {
  constexpr std::uintptr_t page = 4096;
  // Below this, the address sanitizer maps its shadow, and two small numbers can look like an
  // address.
  if (word < std::uintptr_t{1} << 45U || word >= std::uintptr_t{1} << 47U) return false;
  // GCC 12 does not clear the padding that follows a long array of structs. A small count there
  // can have the upper half of an old address beside it.
  if (static_cast<std::uint32_t>(word) < 1U << 16U) return false;
  unsigned char resident = 0;
  return !contains(allocations, word, 0) &&
         mincore(pointer_to(word / page * page), 1, &resident) == 0;
}

#ifdef __SANITIZE_ADDRESS__
void emulator::set_addressable(cudaStream_t stream, const void* memory, std::size_t bytes,
                               bool is_addressable) {
  const auto mark = is_addressable ? __asan_unpoison_memory_region : __asan_poison_memory_region;
  call([&] { push(stream, {Command::bookkeeping, [=] { mark(memory, bytes); }}); });
}
#else
void emulator::set_addressable(cudaStream_t, const void*, std::size_t, bool) {}
#endif

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  return call([&] {
    *block = map_block(allocations, bytes);
    std::memset(*block, 0xFF, bytes);
    close_to_host(*block, bytes);
  });
}

cudaError_t cudaFree(void* block) {
  return call([&] { unmap_block(allocations, block); });
}

cudaError_t cudaMallocHost(void** block, std::size_t bytes) {
  return call([&] { *block = map_block(pinned, bytes); });
}

cudaError_t cudaFreeHost(void* block) {
  return call([&] { unmap_block(pinned, block); });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] {
    *free = *total = total_memory;
    for (const auto& [start, bytes] : allocations) *free -= bytes;
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t stream) {
  return call([&] {
    require(is_on_device(to, bytes), "a memset is not within device memory");
    push(stream, {Command::fill, [=] {
                    ++seen.kernels;
                    std::memset(to, value, bytes);
                  }});
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] {
    require(is_on_device(to, bytes) == (kind != cudaMemcpyDeviceToHost) &&
                is_on_device(from, bytes) == (kind != cudaMemcpyHostToDevice),
            "a copy's memory is not where its direction says");
    const bool is_within = kind == cudaMemcpyDeviceToDevice;
    const bool is_upload = kind == cudaMemcpyHostToDevice;
    if (!is_within) {
      (is_upload ? seen.bytes_to_device : seen.bytes_to_host) += static_cast<std::int64_t>(bytes);
      if (!contains(pinned, address_of(is_upload ? from : to), bytes))
        return copy_pageable(to, from, bytes, kind, stream);
    }
    push(stream, {Command::copy, [=] {
                    seen.kernels += is_within ? 1 : 0;
                    std::memcpy(to, from, bytes);
                  }});
  });
}
