// Copies of pixel sets in an executor's memory, and the kernels that loop over them.
#pragma once

#include <weft/sdk/executor.hpp>

#include <poisson/masks/pixel_set.hpp>
#include <poisson/problem/large_kernel.hpp>

#include <utility>
#include <vector>

namespace weft::poisson {

/// The sets share two buffers, so that any number of them takes two transfers.
class DeviceSets {
 public:
  /// Only allocates. Where kernels see host memory they read the sets in place, so the sets must
  /// outlive it.
  DeviceSets(Arena& arena, std::vector<const PixelSet*> sets, bool shares_host_memory);

  template <Executor Ex>
  void upload(Ex& ex) const {
    if constexpr (!Ex::shares_host_memory) {
      const auto [runs, row_starts] = concatenated();
      ex.upload(runs_.data(), runs.data(), runs_.bytes());
      ex.upload(row_starts_.data(), row_starts.data(), row_starts_.bytes());
    }
  }

  const PixelSetView& operator[](Index set) const { return views_[set]; }

 private:
  [[nodiscard]] std::pair<std::vector<PixelRun>, std::vector<Index>> concatenated() const;

  std::vector<const PixelSet*> sets_;
  Buffer<PixelRun> runs_;
  Buffer<Index> row_starts_;
  std::vector<PixelSetView> views_;
};

namespace kernels {

template <class Kernel>
struct OnPixels {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  PixelSetView set;
  Kernel kernel;

  WEFT_KERNEL void operator()(Index lane, Index y, Index /*plane*/) const {
    set.for_each_in_row(lane, y, [&](Index x, Index number) { kernel(x, y, number); });
  }
};

template <class Reduction, class Kernel>
struct ReducePixels {
  static constexpr bool baseline_only = true;

  PixelSetView set;
  Kernel kernel;

  WEFT_KERNEL auto operator()(Index lane, Index y, Index /*plane*/) const {
    typename Reduction::Value total{};
    set.for_each_in_row(lane, y, [&](Index x, Index) { total = Reduction{}(total, kernel(x, y)); });
    return total;
  }
};

}  // namespace kernels

/// Calls kernel(x, y, the pixel's number) on the pixels of the set that lie in `rows`.
template <Executor Ex, class Kernel>
void for_each_pixel(Ex& ex, const PixelSetView& set, Interval rows, const Kernel& kernel) {
  for_each_with_large(ex, set.range(rows, 8), kernels::OnPixels<Kernel>{set, kernel});
}

}  // namespace weft::poisson
