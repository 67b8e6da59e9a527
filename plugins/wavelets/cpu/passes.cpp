// `--variant fused`: chooses how many levels go into a pass, and divides the pass among threads.
#include <wavelets/cpu/passes.hpp>

#include <wavelets/cpu/analysis.hpp>
#include <wavelets/cpu/segments.hpp>
#include <wavelets/cpu/synthesis.hpp>

#include <atomic>
#include <deque>

namespace weft::wavelets::cpu {
namespace {

Index threads_for(const Team& team, const Level& level) {
  return std::clamp<Index>(level.slice_size(-1) / elements_per_thread, 1, team.size());
}

/// Cuts the first axis of each batch into parts that start on multiples of `grain`.
template <class Worker, class T>
void run_in_parts(Team& team, const PassContext<T>& pass, Index threads, Index parts, Index grain) {
  const Level& finest = pass.levels[0];
  const Interval whole{
      0, pass.filter.is_synthesis ? finest.axes[0].samples : pass.levels.back().axes[0].lows};
  const Interval grains{0, ceil_div(whole.size(), grain)};
  const Interval units{0, finest.batches[0] * parts};
  const Index tasks = lesser(units.size(), threads * 16);

  std::deque<Worker> workers;  // A worker refers to its own members, so it must not move.
  while (std::ssize(workers) < lesser(threads, tasks)) workers.emplace_back(pass);
  if (pass.is_dry_run) return;

  std::atomic<Index> next_task = 0;
  team.run(std::ssize(workers), [&](Index thread) {
    for (Index task = next_task++; task < tasks; task = next_task++) {
      const Interval own = units.part(task, tasks);
      for (Index unit = own.begin; unit < own.end; ++unit) {
        const Interval cut = grains.part(unit % parts, parts);
        const Interval part = whole & Interval{cut.begin * grain, cut.end * grain};
        if (!part.empty()) workers[thread].run(unit / parts, part);
      }
    }
    pass.loops.flush();
  });
}

/// Chooses the threads and their strips of rows. Each strip recomputes one window of rows, and
/// each thread stores one, so both are limited.
template <class Worker, class T>
void run_line_based(Team& team, const PassContext<T>& pass) {
  const Level& finest = pass.levels[0];
  const Index rows = finest.axes[0].samples;
  const Index window = pass.filter.length + 2;
  const Index small = (Index{8} << 20) / finest.slice_size(0);
  const Index affordable = greater(finest.batches[0] * rows / 4, small) / window;
  const Index threads = std::clamp<Index>(affordable, 1, threads_for(team, finest));
  const Index per_thread =
      threads > 1 ? std::clamp<Index>(rows / (threads * 64 * window), 1, 4) : 1;
  run_in_parts<Worker>(team, pass, threads, ceil_div(threads * per_thread, finest.batches[0]), 1);
}

template <class T>
void run_fused(Team& team, const PassContext<T>& pass) {
  const Level& finest = pass.levels[0];
  if (finest.rank == 1 && pass.has_lines()) {
    const Index elements = finest.axes[0].samples * finest.inner;
    run_in_parts<SegmentedTransform<T>>(team, pass, threads_for(team, finest),
                                        ceil_div(elements, SegmentedTransform<T>::longest / 2), 16);
  } else if (pass.filter.is_synthesis) {
    run_line_based<LineBasedSynthesis<T>>(team, pass);
  } else {
    run_line_based<LineBasedAnalysis<T>>(team, pass);
  }
}

}  // namespace

void Passes::require_variant(Variant variant) {
  if (variant != Variant::tiled) return;
  refuse_variant(variant, "fused, row-column, transposed, reordered and blocked");
}

// Takes enough levels that the approximation left for the next pass is small. More levels would
// only recompute more halo rows, except for Haar, which has none.
Index Passes::levels_per_pass(const Pass& pass) {
  if (pass.variant != Variant::fused) return 1;
  const Level& finest = pass.levels[0];
  const int taps = finest.axes[0].taps;
  const Index usual = finest.rank == 1 && taps <= 20 ? 3 : 2;
  const Index most = finest.rank == 3 ? 1 : taps == 2 ? 4 : usual;
  Index depth = 1;
  // Scratch rows are sized for the finest level, and a short axis can grow from level to level.
  while (depth < lesser(most, std::ssize(pass.levels)) &&
         pass.levels[depth].slice_size(0) <= finest.slice_size(0)) {
    ++depth;
  }
  return depth;
}

void Passes::run(const Pass& pass) {
  if (pass.variant != Variant::fused) return run_classic_haar(ex_.team(), pass);
  visit_sample_type(pass.dtype, [&]<class T>(T) {
    const Index bytes = pass.levels[0].slice_size(-1) * Index{sizeof(T)};
    run_fused(ex_.team(),
              PassContext<T>{pass.arena, pass.levels, pass.filter<T>(),
                             VectorLoops<T>::with(ex_.simd()), bytes >= least_streamed_bytes,
                             bytes >= least_prefetched_bytes, pass.is_dry_run});
  });
}

}  // namespace weft::wavelets::cpu
