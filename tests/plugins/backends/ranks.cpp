// How an executor's memory reaches a communicator: halos and sums, on the CPU and on the emulator.
#include <executors/cpu/executor.hpp>
#include <weft/sdk/ranks/slab.hpp>

#include <atomic>
#include <emulator/cuda_runtime.hpp>

#include "check/support/thread_ranks.hpp"
#include "support/command_fixture.hpp"
#include "support/gpu_budget.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// Takes the emulator's memory, as a GPU-aware MPI and NCCL take a GPU's. Like such an MPI, it
/// copies halos on a stream of its own, so it gets stale rows unless the caller has waited.
class GpuAwareRank final : public Communicator {
 public:
  explicit GpuAwareRank(std::shared_ptr<Communicator> host) : host_(std::move(host)) {
    require(cudaStreamCreateWithFlags(&own_stream_, cudaStreamNonBlocking));
  }
  ~GpuAwareRank() override { cudaStreamDestroy(own_stream_); }

  [[nodiscard]] int rank() const override { return host_->rank(); }
  [[nodiscard]] int ranks() const override { return host_->ranks(); }
  void all_gather(std::byte* whole, std::span<const Index> starts) override {
    host_->all_gather(whole, starts);
  }
  void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                int from) override {
    host_->exchange(send, to, receive, from);
  }

  [[nodiscard]] bool takes_memory_of(weft_device /*device*/) const override { return true; }

  void start_exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                      int from, weft_device device) override {
    if (device.type == WEFT_DEVICE_CPU) return exchange(send, to, receive, from);
    std::vector<std::byte> outgoing(send.size());
    std::vector<std::byte> incoming(receive.size());
    copy(outgoing.data(), send, cudaMemcpyDeviceToHost, own_stream_);
    exchange(outgoing, to, incoming, from);
    copy(receive.data(), incoming, cudaMemcpyHostToDevice, own_stream_);
    ++calls_on_device;
  }

  bool try_all_reduce_on_device(std::span<float> values, weft_device /*device*/,
                                void* stream) override {
    std::vector<float> sums(values.size());
    copy(sums.data(), std::as_bytes(values), cudaMemcpyDeviceToHost, stream);
    host_->all_reduce(sums);
    copy(values.data(), std::as_bytes(std::span(sums)), cudaMemcpyHostToDevice, stream);
    ++calls_on_device;
    return true;
  }

  int calls_on_device = 0;

 private:
  static void require(cudaError_t status) {
    if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
  }

  static void copy(void* to, std::span<const std::byte> from, cudaMemcpyKind kind, void* stream) {
    if (from.empty()) return;
    require(cudaMemcpyAsync(to, from.data(), from.size(), kind, static_cast<cudaStream_t>(stream)));
    require(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)));
  }

  std::shared_ptr<Communicator> host_;
  cudaStream_t own_stream_ = nullptr;
};

/// What `work` gives on each of three ranks on the emulator.
template <class Result>
std::vector<Result> on_emulated_ranks(bool is_gpu_aware,
                                      const std::function<Result(const Placement&)>& work) {
  std::vector<Result> results(3);
  on_ranks(3, [&](std::shared_ptr<Communicator> ranks) {
    const auto aware = std::make_shared<GpuAwareRank>(ranks);
    if (is_gpu_aware) ranks = aware;
    results[ranks->rank()] = work(
        {.backend = "emulated", .device = 0, .communicator = ranks, .log = [](const auto&...) {}});
    if (is_gpu_aware && aware->calls_on_device == 0) throw Error("nothing stayed on the device");
  });
  return results;
}

/// The sum of the rows two above and two below.
struct AddDistantRows {
  Field<int> from, to;

  void operator()(Index x, Index y, Index /*plane*/) const {
    to(x, y) += from(x, y - 2) + from(x, y + 2);
  }
};

}  // namespace

TEST_SUITE_BEGIN("ranks");

TEST_CASE("a kernel that overlaps with an exchange sees the halos, and runs once on each row") {
  for (const Index height : {3, 7, 11, 30}) {
    std::atomic<Index> right_rows = 0;
    on_ranks(3, [&](const std::shared_ptr<Communicator>& ranks) {
      const weft_communicator table = abi::to_c(*ranks);
      const weft_host host{.communicator = &table,
                           .available_memory = [](void*) { return Index{5'000'000}; }};
      Context context(host);
      CpuExecutor ex(context, std::make_unique<SerialTeam>(), Simd::baseline);
      const Slab slab(ex, 1, {context.communicator(), std::vector<Index>(height, 1), 2}, 2);
      const auto value = [&](Index y) { return y >= 0 && y < height ? int(y * y + 1) : 0; };
      const Grid<int> from = slab.grid<int>();
      const Grid<int> to = slab.grid<int>();
      for (Index y = slab.rows().begin; y < slab.rows().end; ++y) {
        *from.row(y) = value(y);
        *to.row(y) = 0;
      }
      slab.exchange_and_for_each(from, 2, slab.range(), AddDistantRows{from, to});
      for (Index y = slab.rows().begin; y < slab.rows().end; ++y)
        right_rows += *to.row(y) == value(y - 2) + value(y + 2) ? 1 : 0;
    });
    CHECK(right_rows == height);
  }
}

TEST_CASE("a communicator without extensions still exchanges and adds") {
  std::vector<std::array<float, 3>> results(3);
  on_ranks(3, [&](const std::shared_ptr<Communicator>& ranks) {
    weft_communicator table = abi::to_c(*ranks);
    table.extension = nullptr;
    abi::RemoteCommunicator plain(table);
    const int rank = plain.rank();
    auto& values = results[rank];
    values = {static_cast<float>(rank), 1, 0};
    plain.start_exchange(std::as_bytes(std::span(values).first(1)), (rank + 1) % 3,
                         std::as_writable_bytes(std::span(values).last(1)), (rank + 2) % 3,
                         {WEFT_DEVICE_CPU, 0});
    plain.finish_exchanges();
    values[2] *= values[0];
    if (!plain.try_all_reduce_on_device(values, {WEFT_DEVICE_CUDA, 0}, nullptr))
      plain.all_reduce(values);
  });
  for (const auto& values : results) CHECK(values == std::array<float, 3>{3, 3, 2});
}

TEST_CASE("halos in a GPU's memory give the CPU's bits, directly and through the host") {
  Random random(31);
  const Blend blend = random_blend(random, "blob", 40, 60, 1, 64);
  for (const Options& options : std::vector<Options>{{}, {{"method", "grid"}, {"iterations", 7}}}) {
    const Raster expected = run(blend, options, {.backend = "serial"}).picture;
    for (const bool is_gpu_aware : {false, true}) {
      CHECK(on_emulated_ranks<Raster>(is_gpu_aware, [&](const Placement& placement) {
              return run(blend, options, placement, emulator_registry()).picture;
            })[0] == expected);
    }
  }
}

TEST_CASE("gradients that are added on the GPU train as those that are added on the host do") {
  const auto train = [](const Placement& placement) {
    const auto ppo = emulator_registry().create("ppo",
                                                {{"environment", "cartpole"},
                                                 {"environments", 6},
                                                 {"rollout-steps", 4},
                                                 {"batch-size", 12},
                                                 {"total-steps", 48},
                                                 {"preempt", 1.0}},
                                                placement);
    const std::vector<Metric> metrics = ppo->run().metrics;
    return std::ranges::find(metrics, "value_loss", &Metric::name)->value;
  };
  const std::vector<double> through_host = on_emulated_ranks<double>(false, train);
  CHECK(through_host[0] > 0);
  CHECK(on_emulated_ranks<double>(true, train) == through_host);
}
