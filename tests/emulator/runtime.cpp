// The emulator's memory, launches and errors.
#include <sys/mman.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>

#include "emulator/block.hpp"
#include "emulator/cuda_runtime.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;
int warpSize = 32;

namespace {

constexpr int devices = 2;
constexpr std::size_t total_memory = std::size_t{4} << 30U;
constexpr std::size_t shared_limit = 48 << 10;
constexpr unsigned thread_limit = 1024;

std::mutex one_at_a_time;
std::map<std::uintptr_t, std::size_t> allocations;
std::vector<std::byte> shared;
thread_local int current_device = 0;
thread_local cudaError_t last_status = cudaSuccess;
thread_local std::string last_fault;

void require(bool holds, const char* fault) {
  if (!holds) throw std::runtime_error(fault);
}

template <class Body>
cudaError_t call(const Body& body) {
  const std::scoped_lock lock(one_at_a_time);
  try {
    body();
    return cudaSuccess;
  } catch (const std::runtime_error& fault) {
    last_fault = fault.what();
    return last_status = cudaErrorEmulated;
  }
}

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(*-int-to-ptr)
}

bool is_on_device(std::uintptr_t address, std::size_t bytes) {
  auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return false;
  --after;
  return address + bytes <= after->first + after->second;
}

/// Sizes and indices are far smaller than the address of any stack, heap or mapping.
bool points_to_host(std::uintptr_t word) {
  constexpr std::uintptr_t page = 4096;
  // Below this, the address sanitizer maps its shadow, and two small numbers can look like an
  // address.
  if (word < std::uintptr_t{1} << 45U || word >= std::uintptr_t{1} << 47U) return false;
  unsigned char resident = 0;
  return !is_on_device(word, 0) && mincore(pointer_to(word / page * page), 1, &resident) == 0;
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

/// Device memory can be touched while an object of this class lives.
struct DeviceAccess {
  DeviceAccess() { allow(true); }
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess() { allow(false); }

  static void allow(bool is_open) {
    if (protection_key >= 0) {
      pkey_set(protection_key, is_open ? 0 : PKEY_DISABLE_ACCESS);
      return;
    }
    for (const auto& [start, bytes] : allocations) {
      mprotect(pointer_to(start), bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE);
    }
  }
};

}  // namespace

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaSuccess ? "no error" : last_fault.c_str();
}

cudaError_t cudaGetLastError() { return std::exchange(last_status, cudaSuccess); }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = devices;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return call([&] {
    require(device >= 0 && device < devices, "no such device");
    const char* variable = std::getenv("WEFT_EMULATED_CAPABILITIES");
    std::istringstream capabilities(variable != nullptr ? variable : "75 75");
    int capability = 0;
    for (int i = 0; i <= device; ++i) capabilities >> capability;
    *properties = {"",           capability / 10, capability % 10, 1,
                   thread_limit, total_memory,    shared_limit};
    std::snprintf(properties->name, sizeof properties->name, "an emulator with warps of %d",
                  32 << device);
  });
}

cudaError_t cudaSetDevice(int device) {
  return call([&] {
    require(device >= 0 && device < devices, "no such device");
    current_device = device;
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* /*stream*/, unsigned /*flags*/) {
  return cudaSuccess;
}
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaSuccess; }

cudaError_t cudaMalloc(void** block, std::size_t bytes) {
  return call([&] {
    *block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(*block != MAP_FAILED, "out of memory");
    std::memset(*block, 0xFF, bytes);
    close_to_host(*block, bytes);
    allocations[address_of(*block)] = bytes;
  });
}

cudaError_t cudaFree(void* block) {
  return call([&] {
    const auto allocation = allocations.extract(address_of(block));
    require(!allocation.empty(), "that is no allocation");
    munmap(block, allocation.mapped());
  });
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] {
    *free = *total = total_memory;
    for (const auto& [start, bytes] : allocations) *free -= bytes;
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, std::size_t bytes, cudaStream_t /*stream*/) {
  return call([&] {
    require(is_on_device(address_of(to), bytes), "a memset is not within device memory");
    const DeviceAccess access;
    std::memset(to, value, bytes);
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  return call([&] {
    require(is_on_device(address_of(to), bytes) == (kind != cudaMemcpyDeviceToHost) &&
                is_on_device(address_of(from), bytes) == (kind != cudaMemcpyHostToDevice),
            "a copy's memory is not where its direction says");
    const DeviceAccess access;
    std::memcpy(to, from, bytes);
  });
}

void* emulator::shared_memory() { return shared.data(); }

void emulator::run_grid(dim3 blocks, dim3 threads, std::size_t shared_bytes,
                        std::span<const std::uintptr_t> words,
                        const std::function<void()>& thread) {
  call([&] {
    const std::uint64_t block_size = std::uint64_t{threads.x} * threads.y * threads.z;
    const std::uint64_t grid_size = std::uint64_t{blocks.x} * blocks.y * blocks.z;
    require(block_size > 0 && block_size <= thread_limit && threads.z <= 64, "invalid block size");
    require(grid_size > 0 && blocks.x < 1U << 31U && blocks.y <= 65535 && blocks.z <= 65535,
            "invalid grid size");
    require(shared_bytes <= shared_limit, "too much shared memory");
    for (const std::uintptr_t word : words) {
      require(!points_to_host(word), "a kernel was given a pointer to host memory");
    }

    const DeviceAccess access;
    warpSize = 32 << current_device;
    gridDim = blocks;
    blockDim = threads;
    shared = std::vector<std::byte>(shared_bytes);
    for (std::uint64_t block = 0; block < grid_size; ++block) {
      blockIdx = dim3(block % blocks.x, block / blocks.x % blocks.y, block / blocks.x / blocks.y);
      std::ranges::fill(shared, std::byte{0xFF});
      run_block(thread, block % 2 == 1);
    }
  });
}
