// The step that every transform is made of. It computes two numbers from a window of F numbers.
//
//   analysis    (low[k], high[k])  from  F neighbouring samples
//   synthesis   two samples        from  low[p], high[p], low[p + 1], high[p + 1], ...
//
// Every kernel adds in the order below, and filters the first axis first, so all give the same
// bits.
#pragma once

#include <weft/sdk/range.hpp>

#include <cstdint>

namespace weft::wavelets {

template <class T>
struct Pair {
  T first, second;
};

template <class T>
struct Filter {
  const T* taps;  ///< Two weights for each place in the window, one for each result.
  int length;
  bool is_synthesis;

  template <class Window>
  WEFT_KERNEL Pair<T> operator()(const Window& x) const {
    const T start = x(0);
    Pair<T> sum{taps[0] * start, taps[1] * start};
    for (int j = 1; j < length; ++j) {
      const T value = x(j);
      sum = {sum.first + taps[2 * j] * value, sum.second + taps[2 * j + 1] * value};
    }
    return sum;
  }
};

/// JPEG 2000's reversible 5/3, with the lifting steps written out for one window of 6:
///
///   high[k] = x[2k + 1] - floor((x[2k] + x[2k + 2]) / 2)
///   low[k]  = x[2k] + floor((high[k - 1] + high[k] + 2) / 4)
template <>
struct Filter<std::int32_t> {
  const std::int32_t* taps;
  int length;
  bool is_synthesis;

  template <class Window>
  WEFT_KERNEL Pair<std::int32_t> operator()(const Window& x) const {
    return is_synthesis ? synthesise(x) : analyse(x);
  }

  template <class Window>
  WEFT_KERNEL static Pair<std::int32_t> analyse(const Window& x) {
    const Word before = x(1) - predict(x(0), x(2));
    const Word high = x(3) - predict(x(2), x(4));
    return pair(x(2) + update(before, high), high);
  }

  template <class Window>
  WEFT_KERNEL static Pair<std::int32_t> synthesise(const Window& z) {
    const Word even = z(2) - update(z(1), z(3));
    const Word next = z(4) - update(z(3), z(5));
    return pair(even, z(3) + predict(even, next));
  }

 private:
  using Word = std::uint32_t;  // Unsigned, so that an overflow wraps and is not undefined.

  WEFT_KERNEL static Word predict(Word a, Word b) { return static_cast<std::int32_t>(a + b) >> 1; }
  WEFT_KERNEL static Word update(Word a, Word b) {
    return static_cast<std::int32_t>(a + b + 2) >> 2;
  }
  WEFT_KERNEL static Pair<std::int32_t> pair(Word first, Word second) {
    return {static_cast<std::int32_t>(first), static_cast<std::int32_t>(second)};
  }
};

/// Calls `visitor` with a zero of the type that a transform works in.
template <class Visitor>
decltype(auto) visit_sample_type(weft_dtype dtype, const Visitor& visitor) {
  if (dtype.code != WEFT_FLOAT) return visitor(std::int32_t{});
  return dtype.bits == 32 ? visitor(float{}) : visitor(double{});
}

template <class Visitor>
decltype(auto) visit_float_type(weft_dtype dtype, const Visitor& visitor) {
  return dtype.bits == 32 ? visitor(float{}) : visitor(double{});
}

}  // namespace weft::wavelets
