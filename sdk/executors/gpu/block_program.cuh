// Runs a list of small kernels in one block, with a barrier where a launch would be. A launch takes
// microseconds however little it does, and a barrier a hundredth of that.
#pragma once

#include <weft/sdk/queueing.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include <executors/gpu/kernels.cuh>

namespace weft::gpu {

/// Collects the calls of for_each() that one block can take.
class BlockProgram {
 public:
  /// The most points in a plane, times their cost. One multiprocessor does more in about the time
  /// of a launch.
  static constexpr Index max_points = 10'000;
  static constexpr int max_threads = 512;

  BlockProgram() = default;
  BlockProgram(const BlockProgram&) = delete;
  BlockProgram& operator=(const BlockProgram&) = delete;
  virtual ~BlockProgram() = default;

  /// Returns false, and does nothing, if the range is too large or the kernel is of another type.
  virtual bool try_append(const Range& range, const void* type, const void* kernel) = 0;

  /// Launches the calls that it has collected, if there are any, and forgets them.
  virtual void launch() = 0;
};

/// One call of for_each(), with the kernel's type as an index into `Kernels`.
template <class... Kernels>
struct alignas(16) BlockStep {
  alignas(16) std::array<std::byte, std::max({sizeof(Kernels)...})> kernel;
  Range range;
  int type;

  template <class Kernel>
  __device__ void run() const {
    const Kernel own = *reinterpret_cast<const Kernel*>(kernel.data());
    const auto width = static_cast<unsigned>(range.x.size());
    const auto points = static_cast<unsigned>(range.y.size()) * width;
    WEFT_ROLLED
    for (unsigned i = threadIdx.x; i < points; i += blockDim.x) {
      const Index x = range.x.begin + i % width;
      const Index y = range.y.begin + i / width;
      if (range.row(y).contains(x)) own(x, y, blockIdx.x);
    }
  }
};

/// A block for each plane. It first copies the steps to shared memory.
template <class... Kernels>
__global__ void __launch_bounds__(BlockProgram::max_threads, 1)
    run_block_steps(const BlockStep<Kernels...>* given, int count, const int* stop) {
  if (is_set(stop)) return;
  auto* const steps = static_cast<BlockStep<Kernels...>*>(shared_memory());
  for (unsigned at = 8 * threadIdx.x; at < count * sizeof *steps; at += 8 * blockDim.x) {
    __builtin_memcpy(__builtin_assume_aligned(reinterpret_cast<char*>(steps) + at, 8),
                     __builtin_assume_aligned(reinterpret_cast<const char*>(given) + at, 8), 8);
  }
  WEFT_ROLLED
  for (int i = 0; i < count; ++i) {
    __syncthreads();
    if (blockIdx.x >= steps[i].range.planes) continue;
    int type = 0;
    ((steps[i].type == type++ ? steps[i].template run<Kernels>() : void()), ...);
  }
}

template <class... Kernels>
class BlockProgramOf final : public BlockProgram {
 public:
  BlockProgramOf(const Device& device, const int* stop) : device_(device), stop_(stop) {}

  bool try_append(const Range& range, const void* type, const void* kernel) override {
    static const std::array<const void*, sizeof...(Kernels)> types{&type_tag<Kernels>...};
    static constexpr std::array sizes{sizeof(Kernels)...};
    const auto index = std::find(types.begin(), types.end(), type) - types.begin();
    if (index == std::ssize(types) || range.x.size() * range.y.size() * range.cost > max_points)
      return false;
    if (steps_.size() == max_steps) launch();
    Step& step = steps_.emplace_back(Step{{}, range, static_cast<int>(index)});
    std::memcpy(step.kernel.data(), kernel, sizes[index]);
    return true;
  }

  void launch() override {
    const std::vector<Step> steps = std::exchange(steps_, {});
    if (steps.empty()) return;
    Index planes = 1;
    Index points = 1;
    for (const Step& step : steps) {
      planes = greater(planes, step.range.planes);
      points = greater(points, step.range.x.size() * step.range.y.size());
    }
    const auto threads = lesser<Index>(round_up(points, 64), max_threads);
    device_.launch(run_block_steps<Kernels...>, dim3(planes), dim3(threads),
                   steps.size() * sizeof(Step), device_.as_parameters(std::span(steps)),
                   static_cast<int>(steps.size()), stop_);
  }

 private:
  using Step = BlockStep<Kernels...>;
  static constexpr std::size_t max_steps = (32 << 10) / sizeof(Step);

  const Device& device_;
  const int* stop_;
  std::vector<Step> steps_;
};

}  // namespace weft::gpu
