// The geometry of one level along one axis: the samples that each coefficient depends on, and the
// boundary extension.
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

/// Whether every sample of the extension is a plain copy of a sample of the signal.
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
  WEFT_KERNEL auto evaluate(const Signal& x) const {
    using T = decltype(x(index));
    T value = weight != 0 ? static_cast<T>(weight) * x(index) : 0;
    if (first != 0) value += static_cast<T>(first) * x(0);
    if (last != 0) value += static_cast<T>(last) * x(end);
    return value;
  }

  /// Evaluates it where a sample is a row of `size` numbers. Each row is used before the next is
  /// asked for.
  template <class Rows, class T>
  void evaluate(const Rows& row, Index size, T* result) const {
    set_scaled_row<T>(weight != 0 ? row(index) : nullptr, static_cast<T>(weight), size, result);
    if (first != 0) add_scaled_row<T>(row(0), static_cast<T>(first), size, result);
    if (last != 0) add_scaled_row<T>(row(end), static_cast<T>(last), size, result);
  }

 private:
  // These two are not inlined, since their many callers would each compile the vector loops.

  /// A null row stands for zeros.
  template <class T>
  [[gnu::noinline]] static void set_scaled_row(const T* row, T factor, Index size, T* result) {
    for (Index i = 0; i < size; ++i) result[i] = row != nullptr ? factor * row[i] : 0;
  }

  template <class T>
  [[gnu::noinline]] static void add_scaled_row(const T* row, T factor, Index size, T* result) {
    for (Index i = 0; i < size; ++i) result[i] += factor * row[i];
  }
};

/// Sample i of an extended signal of n samples; i may lie any distance outside. Modes that reflect
/// need n > 1.
WEFT_KERNEL inline Extension extend(Index i, Index n, Mode mode) {
  if (0 <= i && i < n) return {i};
  const Index end = n - 1;
  switch (mode) {
    case Mode::constant:
      return {i < 0 ? 0 : end};
    case Mode::periodic:
      return {modulo(i, n)};
    case Mode::periodization:  // A signal of odd length first has its last sample repeated.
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
  Index lows = 0, highs = 0;  ///< The size of each band. Only int53 can have fewer highs.
  Index left_reach = 0;       ///< The window of coefficient k starts at sample 2k - lead.
  int taps = 0;
  Mode mode = Mode::zero;
  bool is_lifted = false;  ///< As in JPEG 2000: the bands are mirrored too, and do not grow.

  static Axis over(Index samples, int taps, Mode mode, bool is_lifted) {
    const bool grows = mode != Mode::periodization && !is_lifted;
    const Index lows = grows ? (samples + taps - 1) / 2 : ceil_div(samples, 2);
    const Index highs = is_lifted ? samples / 2 : lows;
    return {samples, lows, highs, grows ? taps - 2 : taps / 2 - 1, taps, mode, is_lifted};
  }

  [[nodiscard]] WEFT_KERNEL Index count(bool high) const { return high ? highs : lows; }

  // Analysis

  [[nodiscard]] WEFT_KERNEL Interval samples_for(Interval coefficients) const {
    return {2 * coefficients.begin - left_reach, 2 * coefficients.end - left_reach + taps - 2};
  }

  /// The coefficients whose whole windows lie in `held`.
  [[nodiscard]] Interval coefficients_within(Interval held) const {
    return {floor_div(held.begin + left_reach + 1, 2),
            floor_div(held.end + left_reach - taps, 2) + 1};
  }

  [[nodiscard]] WEFT_KERNEL Extension sample(Index i) const { return extend(i, samples, mode); }

  // Synthesis. Pair p is two samples, made from coefficients p to p + taps / 2 - 1 of both bands.

  [[nodiscard]] WEFT_KERNEL Index first_of_pair(Index p) const {
    return 2 * p + taps - 2 - left_reach;
  }

  [[nodiscard]] WEFT_KERNEL Interval pairs_for(Interval wanted) const {
    return {(wanted.begin - first_of_pair(0)) >> 1, ((wanted.end - 1 - first_of_pair(0)) >> 1) + 1};
  }

  [[nodiscard]] WEFT_KERNEL Interval coefficients_for(Interval pairs) const {
    return {pairs.begin, pairs.end + taps / 2 - 1};
  }

  /// The pairs that lie wholly in `held`.
  [[nodiscard]] Interval pairs_within(Interval held) const {
    return {(held.begin + 1 - first_of_pair(0)) >> 1, (held.end - first_of_pair(0)) >> 1};
  }

  /// The samples that can be made from these coefficients alone.
  [[nodiscard]] Interval samples_from(Interval coefficients) const {
    return {first_of_pair(coefficients.begin), first_of_pair(coefficients.end - taps / 2 + 1)};
  }

  /// The index of the stored coefficient that stands at position k of an extended band.
  [[nodiscard]] WEFT_KERNEL Index coefficient(Index k, bool high) const {
    if (0 <= k && k < count(high)) return k;
    return is_lifted ? extend(2 * k + (high ? 1 : 0), samples, Mode::reflect).index / 2
                     : modulo(k, lows);
  }

  /// The same transform between a part of the extended signal and parts of the extended bands, such
  /// as a rank holds. No window passes the ends of those parts.
  [[nodiscard]] Axis restricted_to(Interval signal, Interval low, Interval high) const {
    const Index local_reach = left_reach + signal.begin - 2 * low.begin;
    return {signal.size(), low.size(), high.size(), local_reach, taps, Mode::constant};
  }
};

}  // namespace weft::wavelets
