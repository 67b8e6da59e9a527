// The transform that any executor can run: one pass through memory for each axis of each level.
#pragma once

#include <weft/sdk/executor.hpp>

#include <wavelets/kernels/convolver_on.hpp>
#include <wavelets/kernels/filter_pass.hpp>
#include <wavelets/kernels/pass.hpp>

namespace weft::wavelets {

/// Computes where each line of an array starts. Lines are numbered through the axes before theirs.
struct LineStarts {
  std::array<Index, 5> extents{}, steps{};  // The fastest-varying dimension comes first.
  int dimensions = 0;

  void add(Index extent, Index step) {
    if (extent == 1) return;
    extents[dimensions] = extent;
    steps[dimensions++] = step;
  }

  WEFT_KERNEL Index operator()(Index line) const {
    Index start = 0;
    WEFT_UNROLL
    for (int d = 0; d < 5; ++d) {
      if (d >= dimensions) break;
      const Index rest = d + 1 < dimensions ? line / extents[d] : 0;
      start += (line - rest * extents[d]) * steps[d];
      line = rest;
    }
    return start;
  }
};

/// Filters lines along one axis. A point is one coefficient k of a line, or in synthesis one pair
/// of samples.
template <class T>
struct AlongAxis {
  static constexpr bool vectorises_itself = true;

  Filter<T> filter;
  Axis axis;
  Index inner;  // The stride from one sample to the next.
  T *signal, *low, *high;
  LineStarts low_starts, high_starts;

  /// x must be contiguous in memory. So it runs across the lines if `inner` is large, and otherwise
  /// along them.
  [[nodiscard]] WEFT_KERNEL bool is_wide() const { return inner >= 16; }

  [[nodiscard]] Range range(Index lines) const {
    const Interval along =
        filter.is_synthesis ? axis.pairs_for({0, axis.samples}) : Interval{0, axis.lows};
    return is_wide() ? Range{{0, inner}, along, lines} : Range{along, {0, lines}, inner};
  }

  WEFT_KERNEL void operator()(Index x, Index y, Index plane) const {
    const Index k = is_wide() ? y : x;
    const Index line = is_wide() ? plane : y;
    const Index i = is_wide() ? x : plane;
    T* const samples = signal + line * axis.samples * inner + i;
    T* const lows = low + low_starts(line) + i;
    T* const highs = high + high_starts(line) + i;
    if (filter.is_synthesis) {
      const Pair<T> pair = filter([&](int j) {
        const bool is_high = j % 2 != 0;
        const T* band = is_high ? highs : lows;
        return band[axis.coefficient(k + j / 2, is_high) * inner];
      });
      const Index n = axis.first_of_pair(k);
      if (n >= 0) samples[n * inner] = pair.first;
      if (n + 1 < axis.samples) samples[(n + 1) * inner] = pair.second;
    } else {
      const auto at = [&](Index n) { return samples[n * inner]; };
      const Interval window = axis.samples_for({k, k + 1});
      const Pair<T> pair =
          window.begin >= 0 && window.end <= axis.samples
              ? filter([&](int j) { return at(window.begin + j); })
              : filter([&](int j) { return axis.sample(window.begin + j).evaluate(at); });
      lows[k * inner] = pair.first;
      if (k < axis.highs) highs[k * inner] = pair.second;
    }
  }
};

/// The members that Kernels has too are described there.
template <Executor Ex>
class SeparablePasses {
 public:
  using Convolver = ConvolverOn<Ex>;

  static constexpr bool filters_two_axes = false;

  explicit SeparablePasses(Ex& ex) : ex_(ex) {}

  static void require_variant(Variant variant) {
    if (variant > Variant::row_column) refuse_variant(variant, "fused and row-column");
  }
  static bool converts_signal(Variant /*variant*/) { return false; }
  static Index levels_per_pass(const Pass& /*pass*/) { return 1; }

  void run(const Pass& pass) {
    const Level& level = pass.levels[0];
    visit_sample_type(pass.dtype, [&]<class T>(T) {
      run_axis(pass, 0, 0, static_cast<T*>(level.signal), level.batches[0]);
    });
  }

  void run(const FilterPass& pass) { run_along_axis(ex_, pass); }

 private:
  /// Transforms axis `a` and the axes after it. `signal` is the band `key` of the axes before it.
  template <class T>
  void run_axis(const Pass& pass, int a, int key, T* signal, Index lines) {
    const Filter<T> filter = pass.filter<T>();
    const Level& level = pass.levels[0];
    const auto launch = [&](const AlongAxis<T>& along) {
      if (!pass.is_dry_run) ex_.for_each(along.range(lines), along);
    };
    const Axis& axis = level.axes[a];
    const Index inner = level.slice_size(a);
    if (lines == 0) return;
    if (a + 1 == level.rank) {
      const AlongAxis<T> kernel{filter,
                                axis,
                                inner,
                                signal,
                                level.bands[2 * key].as<T>(),
                                level.bands[2 * key + 1].as<T>(),
                                band_starts(level, 2 * key),
                                band_starts(level, 2 * key + 1)};
      launch(kernel);
      return;
    }
    const Buffer<T> halves(pass.arena, lines * (axis.lows + axis.highs) * inner);
    AlongAxis<T> kernel{
        filter, axis, inner, signal, halves.data(), halves.data() + lines * axis.lows * inner,
        {},     {}};
    kernel.low_starts.add(lines, axis.lows * inner);
    kernel.high_starts.add(lines, axis.highs * inner);
    if (!filter.is_synthesis) launch(kernel);
    run_axis(pass, a + 1, 2 * key, kernel.low, lines * axis.lows * level.batches[a + 1]);
    run_axis(pass, a + 1, 2 * key + 1, kernel.high, lines * axis.highs * level.batches[a + 1]);
    if (filter.is_synthesis) launch(kernel);
  }

  static LineStarts band_starts(const Level& level, int key) {
    const BandView& band = level.bands[key];
    LineStarts starts;
    for (int a = level.rank - 1; a >= 0; --a) {
      const bool high = (key >> (level.rank - 1 - a) & 1) != 0;
      if (a + 1 < level.rank) starts.add(level.axes[a].count(high), band.steps[a]);
      starts.add(level.batches[a], band.batch_steps[a]);
    }
    return starts;
  }

  Ex& ex_;
};

}  // namespace weft::wavelets
