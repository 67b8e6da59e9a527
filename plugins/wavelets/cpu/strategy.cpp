// `--variant fused`: how many levels go into a pass, and how threads share it.
#include <wavelets/cpu/strategy.hpp>

#include <wavelets/cpu/analysis.hpp>
#include <wavelets/cpu/pieces.hpp>
#include <wavelets/cpu/synthesis.hpp>

#include <atomic>

namespace weft::wavelets {
namespace cpu {
namespace {

/// Streaming doubles the time of an array that fits the caches.
constexpr Index least_streamed_bytes = 24 << 20;

/// Fewer numbers than this are not worth waking a thread for.
constexpr Index numbers_per_thread = 16384;

class Fused final : public Strategy {
 public:
  explicit Fused(CpuExecutor& ex) : ex_(ex) {}

  /// Enough that what is left for the next pass is small. More would only repeat more of the halos,
  /// which Haar does not have.
  [[nodiscard]] Index depth(const Pass& pass) const override {
    const Level& finest = pass.levels[0];
    const int taps = finest.axes[0].taps;
    const Index usual = finest.rank == 1 && taps <= 20 ? 3 : 2;
    const Index most = finest.rank == 3 ? 1 : taps == 2 ? 4 : usual;
    Index depth = 1;
    // Scratch rows are made for the finest level, and a short axis can grow.
    while (depth < lesser(most, std::ssize(pass.levels)) &&
           pass.levels[depth].slice_size(0) <= finest.slice_size(0)) {
      ++depth;
    }
    return depth;
  }

  [[nodiscard]] bool converts() const override { return true; }

  void run(const Pass& pass) override {
    visit_sample_type(pass.dtype, [&]<class T>(T) {
      const Level& finest = pass.levels[0];
      const Job<T> job{ex_.arena(), pass.levels, pass.filter<T>(), Vectors<T>::with(ex_.simd()),
                       finest.slice_size(-1) * Index{sizeof(T)} >= least_streamed_bytes};
      if (finest.rank == 1 && job.has_lines()) {
        const Index numbers = finest.axes[0].samples * finest.inner;
        share<Pieces<T>>(job, threads_for(finest), ceil_div(numbers, Pieces<T>::longest / 2), 16);
      } else if (pass.is_synthesis) {
        roll<RollingSynthesis<T>>(job);
      } else {
        roll<RollingAnalysis<T>>(job);
      }
    });
  }

 private:
  [[nodiscard]] Index threads_for(const Level& level) const {
    return std::clamp<Index>(level.slice_size(-1) / numbers_per_thread, 1, ex_.team().size());
  }

  /// Each strip repeats a window of rows, and each thread keeps one.
  template <class Worker, class T>
  void roll(const Job<T>& job) {
    const Level& finest = job.levels[0];
    const Index rows = finest.axes[0].samples;
    const Index window = job.filter.length + 2;
    const Index small = (Index{8} << 20) / finest.slice_size(0);
    const Index affordable = greater(finest.batches[0] * rows / 4, small) / window;
    const Index threads = std::clamp<Index>(affordable, 1, threads_for(finest));
    const Index per_thread =
        threads > 1 ? std::clamp<Index>(rows / (threads * 64 * window), 1, 4) : 1;
    share<Worker>(job, threads, ceil_div(threads * per_thread, finest.batches[0]), 1);
  }

  /// Cuts the first axis of each batch into parts that start on multiples of `grain`.
  template <class Worker, class T>
  void share(const Job<T>& job, Index threads, Index parts, Index grain) {
    const Level& finest = job.levels[0];
    const Interval whole{
        0, job.filter.is_synthesis ? finest.axes[0].samples : job.levels.back().axes[0].lows};
    const Interval grains{0, ceil_div(whole.size(), grain)};
    const Interval units{0, finest.batches[0] * parts};
    const Index tasks = lesser(units.size(), threads * 16);

    std::vector<Worker> workers;
    workers.reserve(threads);
    while (std::ssize(workers) < lesser(threads, tasks)) workers.emplace_back(job);
    std::atomic<Index> next_task = 0;
    ex_.team().run(std::ssize(workers), [&](Index thread) {
      for (Index task = next_task++; task < tasks; task = next_task++) {
        const Interval own = units.part(task, tasks);
        for (Index unit = own.begin; unit < own.end; ++unit) {
          const Interval cut = grains.part(unit % parts, parts);
          const Interval part = whole & Interval{cut.begin * grain, cut.end * grain};
          if (!part.empty()) workers[thread].run(unit / parts, part);
        }
      }
      job.vectors.flush();
    });
  }

  CpuExecutor& ex_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Strategy> wavelet_strategy(CpuExecutor& ex, Variant variant) {
  if (variant == Variant::fused) return std::make_unique<cpu::Fused>(ex);
  if (variant == Variant::tiled) {
    refuse_variant(variant, "fused, row-column, transposed, reordered and blocked");
  }
  return cpu::classic_haar(ex, variant);
}

}  // namespace weft::wavelets
