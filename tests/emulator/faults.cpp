// The emulator catches the bugs that it is there for.
#include <executors/gpu/device.cuh>

#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>

#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

constexpr int threads = 128;

/// Each thread fetches the number of the thread `shift` places on.
__global__ void rotate(int* result, int shift, bool has_barrier) {
  auto* numbers = static_cast<int*>(gpu::shared_memory());
  numbers[threadIdx.x] = static_cast<int>(threadIdx.x);
  if (has_barrier) __syncthreads();
  result[blockIdx.x * threads + threadIdx.x] = numbers[(threadIdx.x + threads + shift) % threads];
}

__global__ void wait_if_between(unsigned first, unsigned end) {
  if (threadIdx.x >= first && threadIdx.x < end) __syncthreads();
}

__global__ void fetch_from_next_lane(int* result) {
  result[threadIdx.x] = gpu::word_from_above(static_cast<int>(threadIdx.x), 1);
}

struct Functor {
  char before;
  int* target;
};

__global__ void store(Functor functor) { *functor.target = 1; }

struct Bench {
  explicit Bench(int number = 0) : device({{WEFT_DEVICE_CUDA, number}, nullptr}) {}

  [[nodiscard]] std::array<int, 2 * threads> results() const {
    std::array<int, 2 * threads> values{};
    device.download(values.data(), memory.data(), memory.bytes());
    return values;
  }

  gpu::Device device;
  Arena arena{std::make_unique<gpu::DeviceMemory>(device)};
  Buffer<int> memory{arena, 2 * threads};
};

}  // namespace

TEST_SUITE_BEGIN("emulator");

TEST_CASE_FIXTURE(Bench, "a missing barrier gives a wrong result, whichever way the data flows") {
  for (const int shift : {1, -1}) {
    const auto wrong_results = [&](bool has_barrier) {
      device.launch(rotate, dim3(2), dim3(threads), threads * sizeof(int), memory.data(), shift,
                    has_barrier);
      int wrong = 0;
      for (int i = 0; const int value : results())
        wrong += value != (i++ + threads + shift) % threads;
      return wrong;
    };
    CHECK(wrong_results(true) == 0);
    CHECK(wrong_results(false) >= threads - 2);
  }
}

TEST_CASE_FIXTURE(Bench, "a barrier that only some threads reach is an error") {
  const auto launch = [&](unsigned first, unsigned end) {
    return message_of<Error>(
        [&] { device.launch(wait_if_between, dim3(1), dim3(threads), 0, first, end); });
  };
  CHECK(launch(0, threads) == "(nothing was thrown)");
  CHECK(launch(0, 40) == Containing{"not every thread reached a barrier"});
  CHECK(launch(40, threads) == Containing{"not every thread reached a barrier"});
}

TEST_CASE_FIXTURE(Bench, "a host pointer is an error, even inside a functor" *
                             doctest::skip(!__has_builtin(__builtin_clear_padding))) {
  device.launch(store, dim3(1), dim3(1), 0, Functor{'a', memory.data()});
  CHECK(results()[0] == 1);
  std::vector<int> on_heap(1);
  int on_stack = 0;
  for (int* target : {on_heap.data(), &on_stack}) {
    CHECK(message_of<Error>([&] {
            device.launch(store, dim3(1), dim3(1), 0, Functor{'a', target});
          }) == Containing{"pointer to host memory"});
  }
  CHECK_THROWS_AS(device.upload(&on_stack, on_heap.data(), sizeof(int)), Error);
}

TEST_CASE_FIXTURE(Bench, "the host cannot read device memory") {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, [](int) { _exit(42); });
    _exit(*static_cast<volatile int*>(memory.data()) == 0 ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 42);
}

TEST_CASE_FIXTURE(Bench, "launches have the hardware's limits") {
  const auto launch = [&](dim3 blocks, dim3 block, std::size_t shared) {
    return message_of<Error>(
        [&] { device.launch(wait_if_between, blocks, block, shared, 0U, 0U); });
  };
  CHECK(launch(dim3(1), dim3(33, 32), 0) == Containing{"invalid block size"});
  CHECK(launch(dim3(1, 65536), dim3(1), 0) == Containing{"invalid grid size"});
  CHECK(launch(dim3(0), dim3(1), 0) == Containing{"invalid grid size"});
  CHECK(launch(dim3(1), dim3(1), 50'000) == Containing{"too much shared memory"});
}

TEST_CASE("a shuffle stays within a warp of 32, or of 64") {
  for (const int number : {0, 1}) {
    Bench bench(number);
    bench.device.launch(fetch_from_next_lane, dim3(1), dim3(threads), 0, bench.memory.data());
    CHECK(bench.results()[30] == 31);
    CHECK(bench.results()[31] == (number == 0 ? 31 : 32));
    CHECK(bench.results()[63] == 63);
  }
}
