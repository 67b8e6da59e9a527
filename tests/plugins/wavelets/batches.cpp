// Many short signals are denoised together, and each gets what it would get by itself.
#include <weft/options.hpp>

#include <executors/cpu/executor.hpp>
#include <wavelets/denoise/denoise.hpp>
#include <wavelets/kernels/kernels_on.hpp>

#include <atomic>
#include <cmath>

#include "check/support/runner.hpp"
#include "check/support/thread_ranks.hpp"
#include "support/memory_checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// Signals along the first axis: noise of many strengths, with holes, flat stretches, or neither.
Array varied_signals(Random& random, const Shape& shape) {
  Array array(shape);
  const Index samples = std::ssize(array.values) / shape[0];
  for (Index i = 0; double& value : array.values) {
    const Index signal = i / samples;
    const Index sample = i++ % samples;
    value = std::round(100 + random.real() * static_cast<double>(5 + 3 * signal));
    const Index kind = signal % 8;
    if ((kind == 1 && sample == 11) || (kind == 2 && sample % 3 == 0)) value = std::nan("");
    if ((kind == 3 && 2 * sample < samples) || (kind == 4 && sample / 2 != 9)) value = 7;
  }
  return array;
}

/// Computes on the CPU as if that were a device, and counts the launches and the copies.
struct CountingExecutor : CpuExecutor {
  static constexpr bool shares_host_memory = false;

  using CpuExecutor::CpuExecutor;

  void upload(void* to, const void* from, Index bytes) {
    ++calls;
    copy(to, from, bytes);
  }
  void download(void* to, const void* from, Index bytes) { upload(to, from, bytes); }

  template <class Kernel>
  void for_each(const Range& range, const Kernel& kernel) {
    ++calls;
    for (Index plane = 0; plane < range.planes; ++plane) {
      for (Index y = range.y.begin; y < range.y.end; ++y) {
        for (Index x = range.x.begin; x < range.x.end; ++x) kernel(x, y, plane);
      }
    }
  }

  template <class Kernel>
  void reduce_rows(const Range& range, Sum /*sum*/, const Kernel& kernel, double* results) {
    std::fill_n(results, range.y.size(), 0);
    for_each(range, [&](Index x, Index y, Index plane) {
      results[y - range.y.begin] += kernel(x, y, plane);
    });
  }

  int calls = 0;
};

int device_calls_to_denoise(const Tensor& input, const Options& options) {
  SingleProcess process;
  weft_communicator communicator = abi::to_c(process);
  weft_host host{};
  host.communicator = &communicator;
  host.available_memory = [](void*) { return Index{1} << 30; };
  host.extension = [](void*, const char*) -> const void* { return nullptr; };
  Context context{host};
  CountingExecutor ex{context, std::make_shared<SerialTeam>(), Simd::baseline};
  wavelets::KernelsOn<CountingExecutor> kernels(ex, context);
  wavelets::Denoise::Arguments arguments;
  const Schema<wavelets::Denoise::Arguments> schema;
  schema.write(resolve(schema.options(), options), arguments);
  arguments.input.tensor = input;
  wavelets::Denoise(arguments, context, kernels).apply();
  return ex.calls;
}

}  // namespace

TEST_SUITE_BEGIN("wavelets");

TEST_CASE("a signal gets the same bits in a batch as by itself") {
  Random random(60);
  for (const Shape& shape : std::vector<Shape>{{17, 70}, {16, 9, 20}}) {
    const Array signals = varied_signals(random, shape);
    for (const Options& options :
         std::vector<Options>{{{"wavelet", "db3"}, {"levels", 2}},
                              {{"method", "visu"}, {"threshold", "garrote"}, {"shifts", 1}},
                              {{"keep", 0.2}, {"precision", "float32"}}}) {
      INFO(join(shape, "x"), ' ', to_string(options));
      Options along = options;
      along.emplace_back("axes", shape.size() == 2 ? "1" : "1,2");
      const Runner run{{.backend = "omp", .threads = 2}};
      const Array together = run("denoise", {signals.tensor()}, along).array;
      for (Index i = 0; i < 8; ++i) {
        const Index signal = shape[0] - 1 - i;
        const Array alone = run("denoise", {signals.tensor().slice(0, signal, 1)}, along).array;
        CHECK(max_difference(Array(together.tensor().slice(0, signal, 1)), alone) == 0);
      }
    }
  }
}

TEST_CASE("a batch of small pictures keeps its alpha, and its integers' range") {
  Random random(61);
  Array pictures = random_array(random, {6, 8, 10, 4});
  for (std::size_t i = 3; i < pictures.values.size(); i += 28) pictures.values[i] = 0;
  const TypedArray typed(pictures, dtype_of<std::uint8_t>());
  const auto denoised = [](const Tensor& some) {
    return Runner()("denoise", {.tensor = some, .attributes = {{"has-alpha", true}}},
                    {{"axes", "1,2"}, {"wavelet", "db2"}, {"levels", 1}})
        .array;
  };
  const Array together = denoised(typed.tensor());
  for (const Index i : {0, 5})
    CHECK((Array(together.tensor().slice(0, i, 1)) == denoised(typed.tensor().slice(0, i, 1))));
}

TEST_CASE("ranks share out a batch, whether its signals are rows or columns") {
  Random random(62);
  const Array rows = varied_signals(random, {50, 40});
  const Tensor columns(rows.values.data(), {40, 50}, {1, 40});
  const Tensor fewer_rows_than_ranks = columns.slice(0, 0, 2).slice(1, 0, 20);
  for (const auto& [input, axes] : {std::pair{rows.tensor(), "1"},
                                    {columns, "0"},
                                    {fewer_rows_than_ranks, "0"},
                                    {fewer_rows_than_ranks, "1"}}) {
    const Options options{{"axes", axes}, {"shifts", 1}};
    const Data data{input};
    const Array expected = Runner()("denoise", data, options).array;
    std::atomic<int> agreed = 0;
    on_ranks(3, [&](const auto& ranks) {
      const Runner run{{.backend = "omp", .threads = 1, .communicator = ranks}};
      agreed += max_difference(run("denoise", data, options).array, expected) == 0 ? 1 : 0;
    });
    CHECK(agreed == 3);
  }
}

TEST_CASE("a device's launches and copies do not grow with the number of signals") {
  Random random(63);
  const Array signals = varied_signals(random, {160, 32});
  for (const Options& options :
       {Options{{"axes", "1"}, {"wavelet", "db2"}}, {{"axes", "1"}, {"keep", 0.5}}}) {
    CHECK(device_calls_to_denoise(signals.tensor(), options) ==
          device_calls_to_denoise(signals.tensor().slice(0, 0, 16), options));
  }
}

TEST_CASE("a batch that is too large for one step takes several, and its memory is foreseen") {
  Random random(64);
  const Array signals = random_array(random, {2100, 64});
  const auto denoise = registry().create("denoise", {{"axes", "1"}});
  denoise->port("input") = signals.tensor();
  denoise->start();
  CHECK_FALSE(denoise->step().done);
  REQUIRE(denoise->step().done);
  denoise->publish();
  const Tensor last = signals.tensor().slice(0, 2099, 1);
  CHECK((Array(denoise->port("output").slice(0, 2099, 1)) ==
         Runner()("denoise", {last}, {{"axes", "1"}}).array));

  MemoryTrial("wavelets", "denoise", {{"axes", "1"}}, [&](Operation& operation) {
    operation.port("input") = signals.tensor().slice(0, 0, 100);
  }).check_estimate();
}
