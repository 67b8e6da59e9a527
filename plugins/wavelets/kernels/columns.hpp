// The kernels for a batch, in which each signal is a column. One launch serves all the signals.
//
// A CPU works on a pack of neighbouring columns at once, in its vectors. A GPU has a thread for
// each.
#pragma once

#include <wavelets/kernels/elementwise.hpp>

#include <algorithm>
#include <bit>

namespace weft::wavelets::columns {

/// A batch, cut into packs of `width` columns.
template <class T, int width>
struct Packs {
  const T* values;
  Index rows, signals;

  [[nodiscard]] WEFT_KERNEL const T* row(Index pack, Index at) const {
    return values + at * signals + pack * width;
  }

  /// The last pack may have fewer signals than the others.
  [[nodiscard]] WEFT_KERNEL int count(Index pack) const {
    return static_cast<int>(lesser<Index>(signals - pack * width, width));
  }
};

/// It adds in the order of Kernels::energy(), so a signal gets the same bits as it does by itself.
template <class T, int width>
struct Energies {
  static constexpr bool vectorises_itself = true;
  using Lanes = std::array<double, width>;

  Packs<T, width> batch;
  const double* scales;
  Energy* results;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index pack = x + y;  // Either x or y is always 0.

    // A constant count lets the compiler use whole vectors.
    width == 1 || batch.count(pack) == width ? measure(pack, width)
                                             : measure(pack, batch.count(pack));
  }

  WEFT_KERNEL void measure(Index pack, const int count) const {
    Lanes scale{};
    for (int lane = 0; lane < count; ++lane) scale[lane] = scales[pack * width + lane];
    Lanes totals{};
    Lanes counts{};
    Lanes finite{};
    Lanes ones{};
    std::array<Lanes, reduction_lanes> sums;
    for (Index first = 0; first < batch.rows; first += elementwise::row_length) {
      const Index rows = lesser(batch.rows - first, elementwise::row_length);
      const auto used = lesser<Index>(rows, reduction_lanes);
      for (Index i = 0; i < used; ++i) sums[i] = {};
      for (Index i = 0; i < rows; ++i) {
        const T* const values = batch.row(pack, first + i);
        Lanes& sum = sums[i % reduction_lanes];
        WEFT_LANES
        for (int lane = 0; lane < count; ++lane) {
          const double value = values[lane];
          const bool is_finite = elementwise::is_finite(value);
          finite[lane] = is_finite ? value : 0.0;
          ones[lane] = is_finite ? 1.0 : 0.0;
        }
        // In one loop with the choices above, GCC would keep this arithmetic scalar.
        WEFT_LANES
        for (int lane = 0; lane < width; ++lane) {
          const double scaled = scale[lane] * finite[lane];
          sum[lane] += scaled * scaled;
          counts[lane] += ones[lane];
        }
      }
      WEFT_ROLLED
      for (Index half = reduction_lanes / 2; half > 0; half /= 2) {
        for (Index i = 0; i < lesser(half, used - half); ++i) add(sums[i], sums[i + half]);
      }
      add(totals, sums[0]);
    }
    for (int lane = 0; lane < count; ++lane)
      results[pack * width + lane] = {totals[lane], static_cast<Index>(counts[lane])};
  }

  WEFT_KERNEL static void add(Lanes& __restrict sum, const Lanes& __restrict more) {
    WEFT_LANES
    for (int lane = 0; lane < width; ++lane) sum[lane] += more[lane];
  }
};

template <class T>
struct Shrink {
  T* values;
  Index signals;
  Threshold rule;
  const T* thresholds;

  WEFT_KERNEL void operator()(Index signal, Index row, Index /*plane*/) const {
    T& value = values[row * signals + signal];
    const T result = elementwise::shrunk(value, rule, thresholds[signal]);
    value = thresholds[signal] == 0 ? value : result;
  }
};

// Selection sorts the magnitudes with Batcher's merge exchange (Knuth's algorithm 5.2.2M). Its
// comparisons do not depend on the values, so all columns make the same ones.

/// One round of that sort orders rows i and i + distance, for each i with i & bit == match.
struct SortRound {
  Index bit, match, distance;
};

template <class Visitor>
void for_each_sort_round(Index rows, const Visitor& visit) {
  const auto top = static_cast<Index>(std::bit_floor<std::uint64_t>(rows - 1));
  for (Index bit = top; bit > 0; bit /= 2) {
    for (Index merged = 2 * top; merged > bit; merged /= 2)
      visit(merged > top ? SortRound{bit, 0, bit} : SortRound{bit, bit, merged - bit});
  }
}

/// What is sorted. The values that do not count become zeros, and so come first.
template <class T>
WEFT_KERNEL T sort_key(T value) {
  return elementwise::is_finite(value) ? magnitude(value) : 0;
}

/// Reads a Selection from a sorted column. `place` is as in Kernels::select_in_columns().
template <class T>
WEFT_KERNEL Selection select_from(const T* column, Index rows, Index step, Index place) {
  const auto count_below = [&](T value) {
    Index count = 0;
    for (Index left = rows; left > 0; left /= 2)
      count += column[(count + left / 2) * step] < value ? (left + 1) / 2 : 0;
    return count;
  };
  const Index zeros = column[0] > 0 ? 0 : count_below(std::numeric_limits<T>::denorm_min());
  const Index count = rows - zeros;
  if (count == 0) return {};
  const auto at = [&](Index rank) { return column[(zeros + rank) * step]; };
  if (place == 0) return {count, double{at((count - 1) / 2)} / 2 + double{at(count / 2)} / 2, 0};
  const T value = at(count - lesser(place, count));
  return {count, value, count_below(value) - zeros};
}

/// On a CPU, one point of the range takes a pack through all rounds, while it is in the cache.
template <class T, int width>
struct SelectInPack {
  static constexpr bool vectorises_itself = true;

  Packs<T, width> batch;
  Index place;
  T* scratch;
  Selection* results;

  void operator()(Index /*x*/, Index pack, Index /*plane*/) const {
    const int count = batch.count(pack);
    const Index rows = batch.rows;
    T* const keys = scratch + pack * rows * width;
    if (count < width) std::fill_n(keys, rows * width, 0);
    for (Index row = 0; row < rows; ++row) {
      const T* const values = batch.row(pack, row);
      WEFT_LANES
      for (int lane = 0; lane < count; ++lane) keys[row * width + lane] = sort_key(values[lane]);
    }
    for_each_sort_round(rows, [&](const SortRound round) {
      // The rows whose bit is clear, in order. A carry passes over that bit.
      for (Index i = 0; i + round.match + round.distance < rows;
           i = ((i | round.bit) + 1) & ~round.bit) {
        T* const lower = keys + (i + round.match) * width;
        order(lower, lower + round.distance * width);
      }
    });
    for (int lane = 0; lane < count; ++lane)
      results[pack * width + lane] = select_from(keys + lane, rows, width, place);
  }

  static void order(T* __restrict lower, T* __restrict upper) {
    WEFT_LANES
    for (int lane = 0; lane < width; ++lane) {
      const T a = lower[lane];
      const T b = upper[lane];
      lower[lane] = a < b ? a : b;
      upper[lane] = a > b ? a : b;
    }
  }
};

// On a GPU each step is a launch, with a thread for each element.

template <class T>
struct MakeSortKeys {
  const T* values;
  Index signals;
  T* keys;

  WEFT_KERNEL void operator()(Index signal, Index row, Index /*plane*/) const {
    keys[row * signals + signal] = sort_key(values[row * signals + signal]);
  }
};

template <class T>
struct OrderRows {
  T* keys;
  Index signals;
  SortRound round;

  WEFT_KERNEL void operator()(Index signal, Index row, Index /*plane*/) const {
    if ((row & round.bit) != round.match) return;
    T* const lower = keys + row * signals + signal;
    const T a = lower[0];
    const T b = lower[round.distance * signals];
    lower[0] = lesser(a, b);
    lower[round.distance * signals] = greater(a, b);
  }
};

template <class T>
struct SelectFromSorted {
  const T* keys;
  Index rows, signals, place;
  Selection* results;

  WEFT_KERNEL void operator()(Index signal, Index /*y*/, Index /*plane*/) const {
    results[signal] = select_from(keys + signal, rows, signals, place);
  }
};

}  // namespace weft::wavelets::columns
