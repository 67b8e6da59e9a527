// A new executor, and with it every built-in operation:
//
//   weft poisson -b threads --plugin libbackend_threads.so ...
//
// It is written from nothing, as one for new hardware would be. A backend that only brings other
// threads can instead hand a Team to CpuExecutor, and get its vector loops and cache blocking.
#include <algorithms/builtin.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>
#include <vector>

using namespace weft;

class ThreadExecutor {
 public:
  static constexpr bool shares_host_memory = true;

  explicit ThreadExecutor(const Context& context)
      : threads_(context.threads()), arena_(host_memory(context)) {}

  Arena& arena() { return arena_; }

  static void copy(void* to, const void* from, Index bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  static void upload(void* to, const void* from, Index bytes) { copy(to, from, bytes); }
  static void download(void* to, const void* from, Index bytes) { copy(to, from, bytes); }
  static void zero(void* to, Index bytes) { std::memset(to, 0, bytes); }

  static void exclusive_scan(Index* values, Index count) {
    std::exclusive_scan(values, values + count, values, Index{0});
  }

  template <class Kernel>
  void for_each(const Range& range, const Kernel& kernel) {
    for_each_row(range, [&](Index y) {
      for_each_in_row(range, y, [&](Index x, Index plane) { kernel(x, y, plane); });
    });
  }

  /// One thread has all of a row, so the result does not depend on how many there are.
  template <class Reduction, class Kernel>
  void reduce_rows(const Range& range, Reduction reduction, const Kernel& kernel,
                   typename Reduction::Value* results) {
    for_each_row(range, [&](Index y) {
      typename Reduction::Value total{};
      for_each_in_row(range, y,
                      [&](Index x, Index plane) { total = reduction(total, kernel(x, y, plane)); });
      results[y - range.y.begin] = total;
    });
  }

 private:
  template <class Visit>
  static void for_each_in_row(const Range& range, Index y, const Visit& visit) {
    const Interval row = range.row(y);
    for (Index plane = 0; plane < range.planes; ++plane) {
      for (Index x = row.begin; x < row.end; ++x) visit(x, plane);
    }
  }

  /// A band of rows for each thread, if there is enough work to pay for starting it.
  void for_each_row(const Range& range, const std::function<void(Index)>& work) const {
    const Index rows = range.y.size();
    const Index points = rows * range.x.size() * range.planes * range.cost;
    const Index bands = std::clamp<Index>(points / 10'000, 1, threads_);
    const auto run_band = [&](Index band) {
      for (Index row = rows * band / bands; row < rows * (band + 1) / bands; ++row) {
        work(range.y.begin + row);
      }
    };
    std::vector<std::jthread> helpers;
    for (Index band = 1; band < bands; ++band) helpers.emplace_back(run_band, band);
    run_band(0);
  }

  int threads_;
  Arena arena_;
};

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "threads";
  plugin.summary = "an example of a new executor, on std::thread";
  plugin.rank = 15;  // `auto` prefers it to serial, but not to omp.
  plugin.threads = [](int requested, int cores) {
    if (requested > 0) return requested;
    return cores > 0 ? cores : static_cast<int>(std::thread::hardware_concurrency());
  };
  add_builtin_operations<ThreadExecutor>(
      plugin, [](const Context& context) { return std::make_unique<ThreadExecutor>(context); });
}
