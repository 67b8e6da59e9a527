// The kernels that work on coefficients one at a time, on any executor.
#pragma once

#include <wavelets/kernels.hpp>
#include <wavelets/kernels/separable.hpp>

#include <array>
#include <limits>

namespace weft::wavelets::elementwise {

/// A flat array is cut into rows of this length, so that threads can share it.
inline constexpr Index row_length = 4096;

template <class T>
WEFT_KERNEL bool is_finite(T value) {
  return magnitude(value) <= std::numeric_limits<T>::max();
}

template <class Word>
struct Clear {
  static constexpr bool baseline_only = true;

  Word* data;
  LineStarts starts;
  Index step;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    data[starts(y) + x * step] = 0;
  }
};

template <class T>
struct Square {
  const T* values;
  double scale;
  bool skips_non_finite;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const T value = values[y * row_length + x];
    const double scaled = scale * (skips_non_finite && !is_finite(value) ? 0 : value);
    return scaled * scaled;
  }
};

template <class T>
struct Entropy {
  static constexpr bool baseline_only = true;

  const T* values;
  double scale;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const double scaled = scale * values[y * row_length + x];
    const double share = scaled * scaled;
    return share > 0 ? -share * std::log(share) : 0;
  }
};

template <class T>
struct CountFinite {
  static constexpr bool baseline_only = true;

  const T* values;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    return is_finite(values[y * row_length + x]) ? 1 : 0;
  }
};

template <class T>
WEFT_KERNEL T shrunk(T value, Threshold rule, T threshold) {
  const T soft = value < 0 ? value + threshold : value - threshold;
  const T garrote = value - threshold * (threshold / value);
  const T kept = rule == Threshold::soft ? soft : rule == Threshold::hard ? value : garrote;
  return magnitude(value) < threshold ? 0 : kept;
}

template <class T>
struct Shrink {
  T* values;
  Threshold rule;
  T threshold;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    T& value = values[y * row_length + x];
    value = shrunk(value, rule, threshold);
  }
};

/// One pass of radix selection. Each point of the range fills a histogram of its own, so there are
/// no atomics. With `interleaves`, as on a GPU, neighbouring points read neighbouring values.
template <class T, bool interleaves>
struct CountDigits {
  static constexpr bool vectorises_itself = true;
  static constexpr int radix = 1 << RadixDigit::bits;
  static constexpr int run_length = 16;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  const T* values;
  Index size;
  RadixDigit digit;
  Index histograms;
  std::uint32_t* counts;

  /// The bits of magnitude i, from the highest down to the digit.
  [[nodiscard]] WEFT_KERNEL Bits leading_bits(Index i) const {
    Bits bits = 0;
    __builtin_memcpy(&bits, values + i, sizeof bits);
    return bits << 1 >> 1 >> digit.shift;
  }

  [[nodiscard]] WEFT_KERNEL bool has_prefix(Index i) const {
    return leading_bits(i) >> RadixDigit::bits == static_cast<Bits>(digit.prefix);
  }

  /// 1 if value i is to be counted, and otherwise 0.
  [[nodiscard]] WEFT_KERNEL int weight(Index i) const {
    return int{has_prefix(i)} & int{values[i] != 0} & int{is_finite(values[i])};
  }

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index histogram = x + y;  // Either x or y is always 0.
    std::uint32_t* const own = counts + histogram * radix;
    for (int i = 0; i < radix; ++i) own[i] = 0;
    const auto count = [&](Index i) {
      if (weight(i) != 0) ++own[leading_bits(i) % radix];
    };
    if constexpr (interleaves) {
      for (Index i = histogram; i < size; i += histograms) count(i);
    } else {
      const Index share = ceil_div(size, histograms);
      const Index end = lesser(size, (histogram + 1) * share);
      Index i = histogram * share;
      for (; i + run_length <= end; i += run_length) count_run(i, own);
      for (; i < end; ++i) count(i);
    }
  }

  /// Counts `run_length` values. A branch on each value's prefix would be mispredicted, so there is
  /// none. But after the first digits most runs hold no value with the prefix, and are skipped.
  void count_run(Index first, std::uint32_t* own) const {
    Bits found = 0;
    WEFT_LANES
    for (int i = 0; i < run_length; ++i) found |= has_prefix(first + i) ? 1 : 0;
    if (found == 0) return;
    std::array<std::uint32_t, run_length> digits;
    std::array<std::uint32_t, run_length> weights;
    WEFT_LANES
    for (int i = 0; i < run_length; ++i) {
      digits[i] = leading_bits(first + i) % radix;
      weights[i] = weight(first + i);
    }
    for (int i = 0; i < run_length; ++i) own[digits[i]] += weights[i];
  }
};

struct AddCounts {
  const std::uint32_t* counts;

  WEFT_KERNEL double operator()(Index histogram, Index digit, Index /*plane*/) const {
    return counts[(histogram << RadixDigit::bits) + digit];
  }
};

/// A circular shift, as numpy.roll. The arrays have three axes, and 0 <= shift < extent.
template <class T>
struct Roll {
  const T* from;
  T* to;
  std::array<Index, 3> extents, shifts;
  T weight;
  bool adds;

  WEFT_KERNEL void operator()(Index x, Index y, Index plane) const {
    const auto back = [&](Index i, int axis) {
      return i - shifts[axis] + (i < shifts[axis] ? extents[axis] : 0);
    };
    const T value =
        weight * from[(back(plane, 0) * extents[1] + back(y, 1)) * extents[2] + back(x, 2)];
    T& sum = to[(plane * extents[1] + y) * extents[2] + x];
    sum = adds ? sum + value : value;
  }
};

}  // namespace weft::wavelets::elementwise
