// The emulator's launches.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>

#include "emulator/block.hpp"
#include "emulator/internal.hpp"

dim3 threadIdx, blockIdx, blockDim, gridDim;
int warpSize = 32;

namespace emulator {
namespace {

std::vector<std::byte> shared;

std::uint64_t volume_of(dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

/// Each launch has another order.
std::vector<std::uint64_t> shuffled_blocks(std::uint64_t count) {
  static std::mt19937_64 random = [] {
    const char* seed = std::getenv("WEFT_EMULATED_SEED");
    return std::mt19937_64(seed != nullptr ? std::strtoull(seed, nullptr, 10) : 0);
  }();
  std::vector<std::uint64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  return order;
}

void run_grid(dim3 blocks, dim3 threads, std::size_t shared_bytes, int device,
              const std::function<void()>& thread) {
  ++seen.kernels;
  warpSize = 32 << device;
  gridDim = blocks;
  blockDim = threads;
  shared = std::vector<std::byte>(shared_bytes);
  for (const std::uint64_t block : shuffled_blocks(volume_of(blocks))) {
    blockIdx = dim3(block % blocks.x, block / blocks.x % blocks.y, block / blocks.x / blocks.y);
    std::ranges::fill(shared, std::byte{0xFF});
    run_block(thread, block % 2 == 1);
  }
}

}  // namespace

void* shared_memory() { return shared.data(); }

void enqueue_grid(dim3 blocks, dim3 threads, std::size_t shared_bytes, cudaStream_t stream,
                  std::span<const std::uintptr_t> words, std::function<void()> thread) {
  call([&] {
    require(volume_of(threads) > 0 && volume_of(threads) <= thread_limit && threads.z <= 64,
            "invalid block size");
    require(volume_of(blocks) > 0 && blocks.x < 1U << 31U && blocks.y <= 65535 && blocks.z <= 65535,
            "invalid grid size");
    require(shared_bytes <= shared_limit, "too much shared memory");
    for (const std::uintptr_t word : words) {
      require(!is_forbidden_pointer(word),
              "a kernel was given a pointer to host memory or to freed memory");
    }
    push(stream, {Command::kernel, [=, device = current_device, thread = std::move(thread)] {
                    run_grid(blocks, threads, shared_bytes, device, thread);
                  }});
  });
}

}  // namespace emulator
