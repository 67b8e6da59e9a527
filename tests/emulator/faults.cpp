// The emulator catches the bugs that it is there for.
#include <executors/gpu/runtime.cuh>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <array>
#include <csignal>
#include <memory>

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
  result[threadIdx.x] = static_cast<int>(gpu::word_from_above(threadIdx.x, 1));
}

struct Functor {
  char before;
  int* target;
};

__global__ void store(Functor functor) { *functor.target = 1; }

/// Each block adds one to what the block before it has written, with nothing to order the two.
__global__ void count_along_blocks(int* counts) {
  counts[blockIdx.x] = blockIdx.x == 0 ? 0 : counts[blockIdx.x - 1] + 1;
}

__global__ void add(int* to, const int* from) { *to += *from; }

using Results = std::array<int, 2 * threads>;

/// A device with some memory, some pinned memory and two streams.
struct Bench {
  explicit Bench(int number = 0) {
    cudaSetDevice(number);
    cudaMalloc(reinterpret_cast<void**>(&memory), sizeof(Results));
    cudaMallocHost(reinterpret_cast<void**>(&pinned), sizeof(int));
    for (cudaStream_t* one : {&stream, &other_stream})
      cudaStreamCreateWithFlags(one, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDefault);
    cudaMemsetAsync(memory, 0, sizeof(Results), stream);
    cudaStreamSynchronize(stream);
  }
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() {
    cudaEventDestroy(event);
    for (cudaStream_t one : {stream, other_stream}) cudaStreamDestroy(one);
    cudaFreeHost(pinned);
    cudaFree(memory);
  }

  /// Waits for the kernel, and returns the message of its fault.
  template <class... Arguments>
  std::string launch(void (*kernel)(Arguments...), dim3 blocks, dim3 block, std::size_t shared,
                     std::type_identity_t<Arguments>... arguments) const {
    gpu::enqueue(kernel, blocks, block, shared, stream, arguments...);
    cudaStreamSynchronize(stream);
    return cudaGetErrorString(cudaGetLastError());
  }

  void queue_store(int* target, cudaStream_t on) const {
    gpu::enqueue(store, dim3(1), dim3(1), 0, on, Functor{'a', target});
  }

  [[nodiscard]] Results results() const {
    Results values{};
    cudaMemcpyAsync(values.data(), memory, sizeof values, cudaMemcpyDeviceToHost, stream);
    return values;
  }

  int *memory = nullptr, *pinned = nullptr;
  cudaStream_t stream = nullptr, other_stream = nullptr;
  cudaEvent_t event = nullptr;
};

}  // namespace

TEST_SUITE_BEGIN("emulator");

TEST_CASE_FIXTURE(Bench, "a missing barrier gives a wrong result, whichever way the data flows") {
  for (const int shift : {1, -1}) {
    const auto wrong_results = [&](bool has_barrier) {
      launch(rotate, dim3(2), dim3(threads), threads * sizeof(int), memory, shift, has_barrier);
      int wrong = 0;
      for (int i = 0; const int value : results())
        wrong += value != (i++ + threads + shift) % threads;
      return wrong;
    };
    CHECK(wrong_results(true) == 0);
    CHECK(wrong_results(false) >= threads - 2);
  }
}

TEST_CASE_FIXTURE(Bench, "a race between blocks gives a wrong result, and another each time") {
  const auto race = [&] {
    cudaMemsetAsync(memory, 0, sizeof(Results), stream);
    launch(count_along_blocks, dim3(2 * threads), dim3(1), 0, memory);
    return results();
  };
  const Results first = race();
  CHECK(first.back() < 20);  // Blocks that ran in their order would count up to 255.
  CHECK(race() != first);
}

TEST_CASE_FIXTURE(Bench, "a missing wait for a download leaves the old value") {
  *pinned = 7;
  queue_store(memory, stream);
  cudaMemcpyAsync(pinned, memory, sizeof(int), cudaMemcpyDeviceToHost, stream);
  CHECK(*pinned == 7);
  cudaStreamSynchronize(stream);
  CHECK(*pinned == 1);
}

TEST_CASE_FIXTURE(Bench, "a missing wait for an upload sends what the host wrote later") {
  for (const bool waits : {true, false}) {
    *pinned = 7;
    cudaMemcpyAsync(memory, pinned, sizeof(int), cudaMemcpyHostToDevice, stream);
    cudaEventRecord(event, stream);
    if (waits) cudaEventSynchronize(event);
    *pinned = 8;
    CHECK(results()[0] == (waits ? 7 : 8));
  }
}

TEST_CASE_FIXTURE(Bench, "a stream sees another's work only if it waits for an event") {
  queue_store(memory, other_stream);
  cudaEventRecord(event, other_stream);
  queue_store(memory + 1, other_stream);
  CHECK(results()[0] == 0);
  float milliseconds = 0;
  CHECK(cudaEventElapsedTime(&milliseconds, event, event) != cudaSuccess);
  cudaGetLastError();

  cudaStreamWaitEvent(stream, event, 0);
  CHECK(results()[0] == 1);
  CHECK(results()[1] == 0);  // The other stream has run no further than it had to.
}

TEST_CASE_FIXTURE(Bench, "a graph runs at each launch, with the arguments that it had then") {
  const auto capture = [&](int* to, int kernels) {
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
    for (int i = 0; i < kernels; ++i)
      gpu::enqueue(add, dim3(1), dim3(1), 0, stream, to, static_cast<const int*>(memory));
    CHECK(cudaStreamSynchronize(stream) != cudaSuccess);
    cudaGraph_t graph = nullptr;
    cudaStreamEndCapture(stream, &graph);
    return std::unique_ptr<EmulatedGraph, decltype(&cudaGraphDestroy)>(graph, cudaGraphDestroy);
  };
  queue_store(memory, stream);
  cudaGraphExec_t executable = nullptr;
  cudaGraphInstantiateWithFlags(&executable, capture(memory + 1, 2).get(), 0);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, stream);
  CHECK(gpu::update_graph(executable, capture(memory + 2, 2).get()) == cudaSuccess);
  CHECK(gpu::update_graph(executable, capture(memory + 3, 1).get()) != cudaSuccess);
  cudaGraphLaunch(executable, stream);
  cudaGraphExecDestroy(executable);
  cudaGetLastError();
  CHECK(results() == Results{1, 6, 2, 0});
}

TEST_CASE_FIXTURE(Bench, "a barrier that only some threads reach is an error") {
  const auto fault = [&](unsigned first, unsigned end) {
    return launch(wait_if_between, dim3(1), dim3(threads), 0, first, end);
  };
  CHECK(fault(0, threads) == "no error");
  CHECK(fault(0, 40) == Containing{"not every thread reached a barrier"});
  CHECK(fault(40, threads) == Containing{"not every thread reached a barrier"});
}

TEST_CASE_FIXTURE(Bench, "a host pointer is an error, even inside a functor" *
                             doctest::skip(!__has_builtin(__builtin_clear_padding))) {
  launch(store, dim3(1), dim3(1), 0, Functor{'a', memory});
  CHECK(results()[0] == 1);
  std::vector<int> on_heap(1);
  int on_stack = 0;
  for (int* target : {on_heap.data(), &on_stack}) {
    CHECK(launch(store, dim3(1), dim3(1), 0, Functor{'a', target}) ==
          Containing{"pointer to host memory"});
  }
  CHECK_FALSE(gpu::succeeds(
      cudaMemcpyAsync(&on_stack, on_heap.data(), sizeof(int), cudaMemcpyHostToDevice, stream)));
}

TEST_CASE_FIXTURE(Bench, "a count beside the upper half of an old address is no pointer") {
  constexpr std::size_t span = std::size_t{1} << 33U;
  void* const mapping = mmap(nullptr, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mapping != MAP_FAILED);
  const std::uintptr_t upper_half = (reinterpret_cast<std::uintptr_t>(mapping) >> 32U) + 1;
  const auto launch_with = [&](std::uintptr_t lower_half) {
    const std::array words{upper_half << 32U | lower_half};
    emulator::enqueue_grid(dim3(1), dim3(1), 0, stream, words, [] {});
    return cudaGetLastError();
  };
  CHECK(launch_with(6) == cudaSuccess);
  CHECK(launch_with(1 << 20) != cudaSuccess);
  munmap(mapping, span);
}

TEST_CASE_FIXTURE(Bench, "a pointer to freed memory is an error, also after other allocations" *
                             doctest::skip(!__has_builtin(__builtin_clear_padding))) {
  void* freed = nullptr;
  void* later = nullptr;
  REQUIRE(gpu::succeeds(cudaMalloc(&freed, sizeof(int))));
  REQUIRE(gpu::succeeds(cudaFree(freed)));
  REQUIRE(gpu::succeeds(cudaMalloc(&later, sizeof(int))));
  CHECK(launch(store, dim3(1), dim3(1), 0, Functor{'a', static_cast<int*>(freed)}) ==
        Containing{"freed memory"});
  CHECK(gpu::succeeds(cudaFree(later)));
}

TEST_CASE_FIXTURE(Bench, "the host cannot read device memory") {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGSEGV, [](int) { _exit(42); });
    _exit(*static_cast<volatile int*>(memory) == 0 ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 42);
}

TEST_CASE_FIXTURE(Bench, "launches have the hardware's limits") {
  const auto fault = [&](dim3 blocks, dim3 block, std::size_t shared) {
    return launch(wait_if_between, blocks, block, shared, 0U, 0U);
  };
  CHECK(fault(dim3(1), dim3(33, 32), 0) == Containing{"invalid block size"});
  CHECK(fault(dim3(1, 65536), dim3(1), 0) == Containing{"invalid grid size"});
  CHECK(fault(dim3(0), dim3(1), 0) == Containing{"invalid grid size"});
  CHECK(fault(dim3(1), dim3(1), 50'000) == Containing{"too much shared memory"});
}

TEST_CASE("a shuffle stays within a warp of 32, or of 64") {
  for (const int number : {0, 1}) {
    const Bench bench(number);
    bench.launch(fetch_from_next_lane, dim3(1), dim3(threads), 0, bench.memory);
    CHECK(bench.results()[30] == 31);
    CHECK(bench.results()[31] == (number == 0 ? 31 : 32));
    CHECK(bench.results()[63] == 63);
  }
}
