#include <environments/atari/cpu/kernels.hpp>

#include <environments/atari/batch/step.hpp>
#include <environments/atari/console/interpreter.hpp>
#include <environments/atari/cpu/observe.hpp>

#include <atomic>

namespace weft::atari::cpu {

void TeamKernels::allocate_scratch(BufferSet& buffers, Index count, bool draws) {
  tasks_ = lesser<Index>(executor().team().size(), count);
  logs_ = draws ? buffers.add<SpanLog>(tasks_, Screen::log_count) : nullptr;
}

// Each task takes the next console that is left, since a reset takes as long as many steps.
void TeamKernels::step(const Work& work) {
  const Consoles& all = work.consoles;
  const RowFunctions rows = RowFunctions::with(executor().simd());
  std::atomic<Index> next = 0;
  executor().team().run(tasks_, [&](Index task) {
    SpanLog* logs = logs_ != nullptr ? logs_ + task * Screen::log_count : nullptr;
    for (Index i = next++; i < all.batch.count; i = next++) {
      ConsoleStep step(all, work.interpreter, i, logs);
      if (work.plays) {
        step.play();
        observe(all, i, rows);
      }
      step.begin_episode();
      observe(all, i, rows);
    }
  });
}

}  // namespace weft::atari::cpu
