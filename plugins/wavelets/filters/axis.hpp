// One level along one axis: which samples meet which coefficients, and what lies past the ends.
#pragma once

#include <weft/sdk/range.hpp>

#include <cstdint>

namespace weft::wavelets {

enum class Mode : std::uint8_t {
  zero,
  constant,
  symmetric,
  reflect,
  periodic,
  smooth,
  antisymmetric,
  antireflect,
  periodization,
};

/// Whether all that lies past the ends is a copy of some sample.
inline bool only_copies(Mode mode) {
  return mode != Mode::zero && mode != Mode::smooth && mode != Mode::antisymmetric &&
         mode != Mode::antireflect;
}

/// A sample of the extended signal:  weight x[index] + first x[0] + last x[end].
struct Extension {
  Index index = 0, weight = 1;
  Index first = 0, last = 0, end = 0;

  [[nodiscard]] WEFT_KERNEL bool is_copy() const { return weight == 1 && first == 0 && last == 0; }

  template <class Signal>
  WEFT_KERNEL auto of(const Signal& x) const {
    using T = decltype(x(index));
    T value = weight != 0 ? static_cast<T>(weight) * x(index) : 0;
    if (first != 0) value += static_cast<T>(first) * x(0);
    if (last != 0) value += static_cast<T>(last) * x(end);
    return value;
  }

  /// The same where a sample is a row of `size` numbers. Each row is used before the next is asked
  /// for.
  template <class Rows, class T>
  void of(const Rows& row, Index size, T* result) const {
    const T* x = weight != 0 ? row(index) : nullptr;
    for (Index i = 0; i < size; ++i) result[i] = x != nullptr ? static_cast<T>(weight) * x[i] : 0;
    const auto add = [&](Index times, Index edge) {
      if (times == 0) return;
      x = row(edge);
      for (Index i = 0; i < size; ++i) result[i] += static_cast<T>(times) * x[i];
    };
    add(first, 0);
    add(last, end);
  }
};

/// Sample i, which may lie any distance outside a signal of n. Modes that reflect need n > 1.
WEFT_KERNEL inline Extension extend(Index i, Index n, Mode mode) {
  if (0 <= i && i < n) return {i};
  const Index end = n - 1;
  switch (mode) {
    case Mode::constant:
      return {i < 0 ? 0 : end};
    case Mode::periodic:
      return {modulo(i, n)};
    case Mode::periodization:  // An odd signal first gets its last sample again.
      return {lesser(modulo(i, n + n % 2), end)};
    case Mode::symmetric:
    case Mode::antisymmetric: {
      const Index r = modulo(i, 2 * n);
      return r < n ? Extension{r} : Extension{2 * n - 1 - r, mode == Mode::symmetric ? 1 : -1};
    }
    case Mode::reflect: {
      const Index r = modulo(i, 2 * end);
      return {r < n ? r : 2 * end - r};
    }
    case Mode::antireflect: {  // Each period lies 2 (x[end] - x[0]) above the one before.
      const Index rise = 2 * floor_div(i, 2 * end);
      const Index r = i - rise * end;
      return r < n ? Extension{r, 1, -rise, rise, end}
                   : Extension{2 * end - r, -1, -rise, rise + 2, end};
    }
    case Mode::smooth:
      return i < 0 ? Extension{1, i, 1 - i, 0, end}
                   : Extension{end - 1, end - i, 0, 1 + i - end, end};
    default:
      return {0, 0};
  }
}

struct Axis {
  Index samples = 0;
  Index lows = 0, highs = 0;  ///< Coefficients in each band. Only int53 has fewer highs.
  Index lead = 0;             ///< The window of coefficient k starts at sample 2k - lead.
  int taps = 0;
  Mode mode = Mode::zero;
  bool is_lifted = false;  ///< As in JPEG 2000: the bands mirror too, and nothing grows.

  static Axis over(Index samples, int taps, Mode mode, bool is_lifted) {
    const bool grows = mode != Mode::periodization && !is_lifted;
    const Index lows = grows ? (samples + taps - 1) / 2 : ceil_div(samples, 2);
    const Index highs = is_lifted ? samples / 2 : lows;
    return {samples, lows, highs, grows ? taps - 2 : taps / 2 - 1, taps, mode, is_lifted};
  }

  [[nodiscard]] WEFT_KERNEL Index count(bool high) const { return high ? highs : lows; }

  // Analysis

  [[nodiscard]] WEFT_KERNEL Interval samples_for(Interval coefficients) const {
    return {2 * coefficients.begin - lead, 2 * coefficients.end - lead + taps - 2};
  }

  [[nodiscard]] WEFT_KERNEL Extension sample(Index i) const { return extend(i, samples, mode); }

  // Synthesis. Pair p is two samples, made from coefficients p to p + taps / 2 - 1 of both bands.

  [[nodiscard]] WEFT_KERNEL Index first_of_pair(Index p) const { return 2 * p + taps - 2 - lead; }

  [[nodiscard]] WEFT_KERNEL Interval pairs_for(Interval wanted) const {
    return {(wanted.begin - first_of_pair(0)) >> 1, ((wanted.end - 1 - first_of_pair(0)) >> 1) + 1};
  }

  [[nodiscard]] WEFT_KERNEL Interval coefficients_for(Interval pairs) const {
    return {pairs.begin, pairs.end + taps / 2 - 1};
  }

  /// The stored coefficient that stands at place k of a band.
  [[nodiscard]] WEFT_KERNEL Index coefficient(Index k, bool high) const {
    if (0 <= k && k < count(high)) return k;
    return is_lifted ? extend(2 * k + (high ? 1 : 0), samples, Mode::reflect).index / 2
                     : modulo(k, lows);
  }

  /// The same transform between a part of the extended signal and parts of the extended bands.
  /// No window passes its ends.
  [[nodiscard]] Axis between(Interval signal, Interval low, Interval high) const {
    const Index local_lead = lead + signal.begin - 2 * low.begin;
    return {signal.size(), low.size(), high.size(), local_lead, taps, Mode::constant};
  }
};

}  // namespace weft::wavelets
