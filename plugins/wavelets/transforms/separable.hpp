// The strategy that any executor can run: a pass through memory for each axis of each level.
#pragma once

#include <weft/sdk/executor.hpp>

#include <wavelets/transforms/strategy.hpp>

#include <memory>

namespace weft::wavelets {

/// Where each line of an array starts. Lines are counted through the dimensions before their axis.
struct LineStarts {
  std::array<Index, 5> extents{}, steps{};  // The fastest first.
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

/// A point for each coefficient k, or each pair, of each line.
template <class T>
struct AlongAxis {
  static constexpr bool vectorises_itself = true;

  Filter<T> filter;
  Axis axis;
  Index inner;  // The numbers between one sample and the next.
  T *signal, *low, *high;
  LineStarts low_starts, high_starts;

  /// x runs through memory: across the lines if they are far apart, and else along them.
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
              : filter([&](int j) { return axis.sample(window.begin + j).of(at); });
      lows[k * inner] = pair.first;
      if (k < axis.highs) highs[k * inner] = pair.second;
    }
  }
};

template <Executor Ex>
class Separable : public Strategy {
 public:
  explicit Separable(Ex& ex) : ex_(ex) {}

  void run(const Pass& pass) override {
    const Level& level = pass.levels[0];
    visit_sample_type(pass.dtype, [&]<class T>(T) {
      run_axis(pass.filter<T>(), level, 0, 0, static_cast<T*>(level.signal), level.batches[0]);
    });
  }

 private:
  /// Between `signal`, which the axes before a have made into `key`, and the bands that stem from
  /// it.
  template <class T>
  void run_axis(const Filter<T>& filter, const Level& level, int a, int key, T* signal,
                Index lines) {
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
      ex_.for_each(kernel.range(lines), kernel);
      return;
    }
    const Buffer<T> halves(ex_.arena(), lines * (axis.lows + axis.highs) * inner);
    AlongAxis<T> kernel{
        filter, axis, inner, signal, halves.data(), halves.data() + lines * axis.lows * inner,
        {},     {}};
    kernel.low_starts.add(lines, axis.lows * inner);
    kernel.high_starts.add(lines, axis.highs * inner);
    if (!filter.is_synthesis) ex_.for_each(kernel.range(lines), kernel);
    run_axis(filter, level, a + 1, 2 * key, kernel.low, lines * axis.lows * level.batches[a + 1]);
    run_axis(filter, level, a + 1, 2 * key + 1, kernel.high,
             lines * axis.highs * level.batches[a + 1]);
    if (filter.is_synthesis) ex_.for_each(kernel.range(lines), kernel);
  }

  static LineStarts band_starts(const Level& level, int key) {
    const View& band = level.bands[key];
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

/// An executor with kernels of its own overloads this, in its own namespace.
template <Executor Ex>
std::unique_ptr<Strategy> wavelet_strategy(Ex& ex, Variant variant) {
  if (variant > Variant::row_column) refuse_variant(variant, "fused and row-column");
  return std::make_unique<Separable<Ex>>(ex);
}

}  // namespace weft::wavelets
