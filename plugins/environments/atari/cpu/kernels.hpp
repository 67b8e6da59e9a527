// On a CPU, a thread takes a console through its whole step, while its logs are in the cache.
#pragma once

#include <executors/cpu/executor.hpp>

#include <environments/atari/kernels.hpp>

namespace weft::atari::cpu {

class TeamKernels final : public MemoryOf<CpuExecutor, Kernels> {
 public:
  TeamKernels(CpuExecutor& ex, Context& /*context*/) : MemoryOf(ex) {}

  void allocate_scratch(BufferSet& buffers, Index count, bool draws) override;
  void step(const Work& work) override;

 private:
  Index tasks_ = 0;
  SpanLog* logs_ = nullptr;  // Screen::log_count for each task.
};

}  // namespace weft::atari::cpu
