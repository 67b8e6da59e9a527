// What is done to coefficients one at a time, on any executor.
#pragma once

#include <algorithms/wavelet/engine.hpp>
#include <algorithms/wavelet/separable.hpp>

#include <limits>

namespace weft::wavelet::kernels {

/// A flat array is cut into rows of this many, so that threads can share it.
inline constexpr Index row_length = 4096;

template <class T>
WEFT_KERNEL bool is_finite(T value) {
  return magnitude(value) <= std::numeric_limits<T>::max();
}

template <class Word>
struct Clear {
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
  bool skips_holes;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const T value = values[y * row_length + x];
    const double scaled = scale * (skips_holes && !is_finite(value) ? 0 : value);
    return scaled * scaled;
  }
};

template <class T>
struct CountFinite {
  const T* values;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    return is_finite(values[y * row_length + x]) ? 1 : 0;
  }
};

template <class T>
struct Shrink {
  T* values;
  Threshold rule;
  T threshold;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    T& value = values[y * row_length + x];
    const T soft = value < 0 ? value + threshold : value - threshold;
    const T garrote = value - threshold * (threshold / value);
    const T kept = rule == Threshold::soft ? soft : rule == Threshold::hard ? value : garrote;
    value = magnitude(value) < threshold ? 0 : kept;
  }
};

/// Each counter has a histogram of its own, so there are no atomics.
template <class T>
struct CountDigits {
  static constexpr bool vectorises_itself = true;
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  const T* values;
  Index size;
  Digit digit;
  Index counters;
  bool interleaves;  // On a GPU, neighbouring counters read neighbouring values.
  std::uint32_t* counts;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    constexpr int radix = 1 << Digit::bits;
    const Index counter = x + y;  // One of them is 0.
    std::uint32_t* const own = counts + counter * radix;
    for (int i = 0; i < radix; ++i) own[i] = 0;
    const Index share = ceil_div(size, counters);
    const Index end = interleaves ? size : lesser(size, (counter + 1) * share);
    for (Index i = interleaves ? counter : counter * share; i < end;
         i += interleaves ? counters : 1) {
      const T value = magnitude(values[i]);
      Bits bits = 0;
      __builtin_memcpy(&bits, &value, sizeof bits);
      bits >>= digit.shift;
      if (bits >> Digit::bits == digit.prefix && value > 0 && is_finite(value)) ++own[bits % radix];
    }
  }
};

struct AddCounts {
  const std::uint32_t* counts;

  WEFT_KERNEL double operator()(Index counter, Index digit, Index /*plane*/) const {
    return counts[(counter << Digit::bits) + digit];
  }
};

/// The arrays have three axes, and the shifts are less than their extents and not negative.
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

}  // namespace weft::wavelet::kernels
