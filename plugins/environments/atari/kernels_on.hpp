// A step as separate kernels, for GPUs and any other executor. As in CuLE (Dalton and Frosio,
// 2020), one thread runs a console's processor and logs what the TIA shows, and many threads draw
// from that.
#pragma once

#include <environments/atari/batch/observe.hpp>
#include <environments/atari/batch/step.hpp>
#include <environments/atari/console/processor.hpp>
#include <environments/atari/kernels.hpp>

namespace weft::atari {

/// Runs over (0, console). It plays the actions, or begins the episodes that are due.
struct RunConsoles {
  static constexpr bool baseline_only = true, vectorises_itself = true;

  Consoles all;
  SpanLog* logs;
  bool plays;

  WEFT_KERNEL void run_frame(Console& console) const { Processor(console, all.rom).run_frame(); }

  /// It is not inlined, since an AMD GPU has too few scalar registers to hold the kernel's members.
  [[gnu::noinline]] WEFT_KERNEL void operator()(Index /*column*/, Index i, Index /*plane*/) const {
    ConsoleStep step(all, *this, i, logs != nullptr ? logs + i * Screen::log_count : nullptr);
    if (plays) {
      step.play();
    } else {
      step.begin_episode();
    }
  }
};

/// All but the launch of RunConsoles.
template <Executor Ex>
class SeparateKernels : public MemoryOf<Ex, Kernels> {
 public:
  SeparateKernels(Ex& ex, Context& /*context*/) : MemoryOf<Ex, Kernels>(ex) {}

  void allocate_scratch(BufferSet& buffers, Index count, bool draws) override {
    logs_ = draws ? buffers.add<SpanLog>(count, Screen::log_count) : nullptr;
  }

  void step(const Kernels::Work& work) override {
    weft::as_graph(this->executor(), [&] {
      for (const bool plays : {true, false}) {
        if (plays && !work.plays) continue;
        run_consoles({work.consoles, logs_, plays}, work.consoles_per_warp);
        observe(work.consoles);
      }
    });
  }

 private:
  virtual void run_consoles(const RunConsoles& kernel, Index per_warp) = 0;

  void observe(const Consoles& all) {
    Ex& ex = this->executor();
    const Interval consoles{0, all.batch.count};
    if (all.pictures != nullptr)
      ex.for_each({.x = {0, screen_rows}, .y = consoles, .cost = screen_columns}, DrawRows{all});
    if (!all.protocol.shows_pixels()) return;
    ex.for_each({{0, screen_pixels}, consoles, all.protocol.channels()}, PoolFrames{all});
    ex.for_each({{0, all.resizing.pixels()}, consoles, all.protocol.channels()}, StackFrames{all});
  }

  SpanLog* logs_ = nullptr;
};

template <Executor Ex>
class KernelsOn final : public SeparateKernels<Ex> {
 public:
  using SeparateKernels<Ex>::SeparateKernels;

 private:
  void run_consoles(const RunConsoles& kernel, Index /*per_warp*/) override {
    constexpr Index step_cost = 200'000;
    this->executor().for_each({.x = {0, 1}, .y = {0, kernel.all.batch.count}, .cost = step_cost},
                              kernel);
  }
};

}  // namespace weft::atari
