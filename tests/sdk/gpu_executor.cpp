// The GPU executor and the backend's queue, on the emulator.
#include <executors/gpu/executor.cuh>
#include <weft/sdk/flat.hpp>
#include <weft/sdk/memory/device_tensor.hpp>

#include <numeric>

#include "../../plugins/backends/cuda/queue_table.cuh"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct EmulatedGpu {
  static cudaStream_t new_stream() {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
  }

  /// Returns what `work` costs, after it has checked Weft's counts against the emulator's own.
  template <class Work>
  weft_device_costs costs_of(const Work& work) {
    ex.wait();
    const weft_device_costs before = ex.costs();
    const emulator::Counts seen_before = emulator::counts();
    work();
    const weft_device_costs costs{
        ex.costs().launches - before.launches, ex.costs().kernels - before.kernels,
        ex.costs().waits - before.waits, ex.costs().bytes_to_device - before.bytes_to_device,
        ex.costs().bytes_to_host - before.bytes_to_host};
    CHECK(costs.waits == emulator::counts().waits - seen_before.waits);
    ex.wait();
    const emulator::Counts seen = emulator::counts();
    CHECK(costs.kernels == seen.kernels - seen_before.kernels);
    CHECK(costs.bytes_to_device == seen.bytes_to_device - seen_before.bytes_to_device);
    CHECK(costs.bytes_to_host == seen.bytes_to_host - seen_before.bytes_to_host);
    CHECK(seen.pageable_bytes == seen_before.pageable_bytes);
    return costs;
  }

  gpu::Owned<cudaStream_t, cudaStreamDestroy> stream{new_stream()};
  gpu::Queue queue{0, stream.get(), 2};
  weft_queue queue_table = gpu::table_of(queue);
  weft_stream stream_table{{WEFT_DEVICE_CUDA, 0}, stream.get()};
  SingleProcess process;
  weft_communicator communicator = abi::to_c(process);
  weft_host host{.self = this,
                 .block_size = 64,
                 .communicator = &communicator,
                 .extension = [](void* self, const char* name) -> const void* {
                   auto& own = *static_cast<EmulatedGpu*>(self);
                   if (std::string_view(name) == WEFT_EXTENSION_QUEUE) return &own.queue_table;
                   return std::string_view(name) == WEFT_EXTENSION_STREAM ? &own.stream_table
                                                                          : nullptr;
                 }};
  Context context{host};
  gpu::GpuExecutor ex{context};
};

/// to[x] = from[x + 1] + 1, in each plane, wrapping round.
struct Shift {
  const int* from;
  int* to;
  Index width;

  void operator()(Index x, Index /*y*/, Index plane) const {
    to[plane * width + x] = from[plane * width + (x + 1) % width] + 1;
  }
};

struct Increment {
  int* values;

  double operator()(Index x, Index y, Index /*plane*/) const { return ++values[x + y]; }
};

struct StopAt {
  int* stop;
  double limit;

  void operator()(double total) const { *stop = total >= limit ? 1 : 0; }
};

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE_FIXTURE(EmulatedGpu, "an upload does not wait, and its source may change at once") {
  const Buffer<int> buffer(ex.arena(), 100);
  const weft_device_costs costs = costs_of([&] {
    for (int i = 0; i < 100; ++i) ex.upload(buffer.data() + i, &i, sizeof i);
  });
  CHECK(costs.waits == 0);
  CHECK(costs.bytes_to_device == 400);
  std::vector<int> expected(100);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(download(ex, buffer) == expected);
}

TEST_CASE_FIXTURE(EmulatedGpu, "transfers larger than the staging buffers arrive whole") {
  constexpr Index count = (3 * gpu::Staging::buffer_bytes + 1000) / sizeof(Index);
  std::vector<Index> sent(count);
  for (Index i = 0; i < count; i += 251) sent[i] = i + 1;
  const Buffer<Index> buffer(ex.arena(), count);
  const auto send = [&] { ex.upload(buffer.data(), sent.data(), buffer.bytes()); };
  CHECK(costs_of([&] { as_graph(ex, send); }).waits == 2);

  std::vector<Index> received(count);
  const std::array<Transfer, 2> parts{
      {{received.data(), buffer.data(), 8}, {&received[1], buffer.data() + 1, buffer.bytes() - 8}}};
  CHECK(costs_of([&] { download_all(ex, parts); }).waits == 3);
  CHECK(std::memcmp(received.data(), sent.data(), buffer.bytes()) == 0);
}

TEST_CASE_FIXTURE(EmulatedGpu, "a large array with strides is packed in pieces") {
  constexpr Index rows = 301, columns = 500;
  std::vector<Index> whole(rows * (columns + 1));
  std::iota(whole.begin(), whole.end(), 0);
  const DeviceTensor dense =
      to_device(ex, Tensor(whole.data(), {rows, columns + 1}).slice(1, 1, columns));
  std::erase_if(whole, [](Index value) { return value % (columns + 1) == 0; });
  std::vector<Index> received(whole.size());
  ex.download(received.data(), dense.view.bytes(), dense.storage->size());
  CHECK(received == whole);
}

TEST_CASE_FIXTURE(EmulatedGpu, "a graph is one launch, and is updated and not made again") {
  const Buffer<int> values = upload(ex, std::vector<int>(4));
  const Index made_before = emulator::counts().instantiations;
  for (const Index end : {4, 2, 1}) {
    const weft_device_costs costs = costs_of([&] {
      as_graph(ex, [&] {
        for (int i = 0; i < 5; ++i) ex.for_each({{0, end}, {0, 1}}, Increment{values.data()});
      });
    });
    CHECK(costs.launches == 1);
    CHECK(costs.kernels == 5);
  }
  CHECK(emulator::counts().instantiations == made_before + 1);
  CHECK(download(ex, values) == std::vector{15, 10, 5, 5});
}

TEST_CASE_FIXTURE(EmulatedGpu, "a graph that waits, nests or throws has the effect of its calls") {
  const Buffer<int> value = upload(ex, std::vector<int>(1));
  const auto increment = [&] { ex.for_each({{0, 1}, {0, 1}}, Increment{value.data()}); };
  const auto body = [&] {
    increment();
    CHECK(download(ex, value)[0] == 1);
    as_graph(ex, increment);
    throw Error("stop");
  };
  CHECK_THROWS_AS(as_graph(ex, body), Error);
  CHECK(download(ex, value)[0] == 2);
}

TEST_CASE_FIXTURE(EmulatedGpu, "in a graph, one kernel clears many buffers of any alignment") {
  const Buffer<char> bytes = upload(ex, std::vector<char>(4000, 1));
  std::vector<char> expected(4000, 1);
  const auto clear = [&] {
    for (Index size = 1; size <= 60; ++size) {
      ex.zero(bytes.data() + 65 * size, size);
      std::fill_n(&expected[65 * size], size, 0);
    }
  };
  CHECK(costs_of([&] { as_graph(ex, clear); }).kernels == 1);
  CHECK(download(ex, bytes) == expected);
}

TEST_CASE_FIXTURE(EmulatedGpu, "small kernels run in one block, in their order with the others") {
  for (const Index width : {Index{700}, gpu::BlockProgram::max_points + 1}) {
    std::vector<int> start(2 * width);
    std::iota(start.begin(), start.end(), 0);
    const Buffer<int> a = upload(ex, start);
    const Buffer<int> b(ex.arena(), a.size());
    const auto shift_twice = [&] {
      ex.for_each({{0, width}, {0, 1}, 2}, Shift{a.data(), b.data(), width});
      ex.for_each({{0, width}, {0, 1}, 2}, Shift{b.data(), a.data(), width});
    };
    const weft_device_costs costs = costs_of([&] {
      in_one_block<Shift>(ex, [&] {
        shift_twice();
        ex.for_each({{0, 1}, {0, 1}}, Increment{a.data()});
        shift_twice();
      });
    });
    CHECK(costs.kernels == (width == 700 ? 3 : 5));
    const std::vector<int> result = download(ex, a);
    CHECK(result[0] == 8);
    CHECK(result[width - 2] == 7);  // It has the increment.
    CHECK(result[2 * width - 1] == width + 7);
  }
}

TEST_CASE_FIXTURE(EmulatedGpu, "a repeated graph stops when a kernel says so, with no wait") {
  const Buffer<int> values = upload(ex, std::vector<int>(200));
  const Buffer<int> stop = upload(ex, std::vector<int>(1));
  const weft_device_costs costs = costs_of([&] {
    repeat_until(ex, stop.data(), 10, [&] {
      reduce_then(ex, {{0, 1}, {0, 200}}, Sum{}, Increment{values.data()},
                  StopAt{stop.data(), 600});
    });
  });
  CHECK(costs.waits == 0);
  CHECK(costs.launches == 5);
  CHECK(download(ex, values) == std::vector<int>(200, 3));
}

TEST_CASE_FIXTURE(EmulatedGpu, "a block may hold another block, or a repeated graph") {
  const Buffer<int> values = upload(ex, std::vector<int>(2));
  const Buffer<int> stop = upload(ex, std::vector<int>(1));
  const Range point{{0, 1}, {0, 1}};
  const auto increment = [&] { ex.for_each(point, Increment{values.data()}); };
  in_one_block<Increment>(ex, [&] {
    increment();
    in_one_block<Increment>(ex, increment);
    repeat_until(ex, stop.data(), 9, [&] {
      increment();
      reduce_then(ex, point, Sum{}, Increment{values.data() + 1}, StopAt{stop.data(), 3});
    });
  });
  CHECK(download(ex, values) == std::vector{5, 3});
}

TEST_CASE_FIXTURE(EmulatedGpu, "events time the work between them, and need no wait of their own") {
  const Buffer<int> values = upload(ex, std::vector<int>(1));
  const Event start = record_event(ex);
  ex.for_each({{0, 1}, {0, 1}}, Increment{values.data()});
  const Event end = record_event(ex);
  const Index waits = ex.costs().waits;
  CHECK(seconds_between(ex, start, end) > 0);
  CHECK(seconds_between(ex, start, end) > 0);
  CHECK(ex.costs().waits == waits + 1);
  CHECK(ex.costs().device_seconds > 0);
}

TEST_CASE_FIXTURE(EmulatedGpu, "a range may have more rows than one grid") {
  constexpr Index rows = gpu::max_blocks + 2;
  host.block_size = 1;
  gpu::GpuExecutor narrow(context);
  const Buffer<int> values = upload(narrow, std::vector<int>(rows));
  narrow.for_each({{0, 1}, {0, rows}}, Increment{values.data()});
  CHECK(download(narrow, values) == std::vector<int>(rows, 1));
}
