// The index spaces that kernels run over.
#pragma once

#include <weft/tensor.hpp>

#include <array>
#include <cmath>
#include <type_traits>

// Marks what a kernel calls. CPU loops inline all of it; GPU compilers also build it for the
// device.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define WEFT_KERNEL __host__ __device__
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_ROLLED _Pragma("unroll 1")
#define WEFT_LANES
#define WEFT_ROLLED_ON_GPU WEFT_ROLLED  // Which has too few registers to unroll it.
#else
#define WEFT_KERNEL
#define WEFT_UNROLL _Pragma("GCC unroll 16")
#define WEFT_ROLLED _Pragma("GCC unroll 1")
#define WEFT_LANES WEFT_ROLLED  // A loop that is one vector. Unrolled, GCC would leave it scalar.
#define WEFT_ROLLED_ON_GPU
#endif

namespace weft {

/// By value, unlike std::min and std::max, whose references keep loops from vectorising.
template <class T>
WEFT_KERNEL constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}
template <class T>
WEFT_KERNEL constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
WEFT_KERNEL constexpr T magnitude(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(value);
  } else {
    return greater<T>(value, -value);
  }
}

template <class T>
WEFT_KERNEL constexpr bool is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

WEFT_KERNEL constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
WEFT_KERNEL constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

/// These round towards minus infinity, unlike / and %. `b` is positive.
WEFT_KERNEL constexpr Index floor_div(Index a, Index b) { return (a < 0 ? a - b + 1 : a) / b; }
WEFT_KERNEL constexpr Index modulo(Index a, Index b) { return a - floor_div(a, b) * b; }

/// From `begin` up to, and without, `end`.
struct Interval {
  Index begin = 0, end = 0;

  [[nodiscard]] WEFT_KERNEL constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] WEFT_KERNEL constexpr Index size() const { return greater<Index>(end - begin, 0); }
  [[nodiscard]] WEFT_KERNEL constexpr bool contains(Index i) const { return begin <= i && i < end; }
  [[nodiscard]] WEFT_KERNEL constexpr Interval shifted(Index by) const {
    return {begin + by, end + by};
  }
  /// Longer by so much at each end. What is empty stays empty.
  [[nodiscard]] WEFT_KERNEL constexpr Interval grown(Index by) const {
    return empty() ? *this : Interval{begin - by, end + by};
  }
  /// One of so many parts of about equal size.
  [[nodiscard]] WEFT_KERNEL constexpr Interval part(Index which, Index parts) const {
    return {begin + size() * which / parts, begin + size() * (which + 1) / parts};
  }
  /// The overlap.
  WEFT_KERNEL constexpr Interval operator&(Interval other) const {
    return {greater(begin, other.begin), lesser(end, other.end)};
  }
  /// The least interval that holds both.
  WEFT_KERNEL constexpr Interval operator|(Interval other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {lesser(begin, other.begin), greater(end, other.end)};
  }
  constexpr bool operator==(const Interval&) const = default;
};

/// A kernel is called as kernel(x, y, plane) for each point of a range. Neighbours in x are
/// neighbours in memory; a plane is a colour channel, or a depth.
struct Range {
  Interval x, y;
  Index planes = 1;
  /// If set, row y runs only over spans[y] within x. In the executor's memory.
  const Interval* spans = nullptr;
  /// How many ordinary points' work each point is.
  Index cost = 1;

  [[nodiscard]] WEFT_KERNEL Interval row(Index at) const {
    return spans != nullptr ? x & spans[at] : x;
  }
};

/// A list cut into rows, which is what threads share out: the whole rows, and then the rest. Item
/// y * width + x is at (x, y).
inline std::array<Range, 2> flat_ranges(Index count, Index width, Index cost = 1) {
  const Index whole = count / width;
  return {Range{.x = {0, width}, .y = {0, whole}, .cost = cost},
          Range{{0, count % width}, {whole, whole + (count % width > 0 ? 1 : 0)}}};
}

/// A kernel and where it runs.
template <class Kernel>
struct Launch {
  Range range;
  Kernel kernel;
};

template <class Kernel>
Launch(Range, Kernel) -> Launch<Kernel>;

/// The block of a range that is worked on at a time. 0 leaves a side to the executor.
struct Tile {
  Index rows = 0, columns = 0;
};

}  // namespace weft
