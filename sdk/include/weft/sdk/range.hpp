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
#define WEFT_ROLLED_ON_GPU WEFT_ROLLED  // A GPU has too few registers to unroll the loop.
#else
#define WEFT_KERNEL
#define WEFT_UNROLL _Pragma("GCC unroll 16")
#define WEFT_ROLLED _Pragma("GCC unroll 1")
#define WEFT_LANES WEFT_ROLLED  // A loop over one vector. GCC leaves it scalar if it is unrolled.
#define WEFT_ROLLED_ON_GPU
#endif

namespace weft {

/// These take values, since the references of std::min and std::max keep loops from vectorising.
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

/// The half-open interval [begin, end).
struct Interval {
  Index begin = 0, end = 0;

  [[nodiscard]] WEFT_KERNEL constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] WEFT_KERNEL constexpr Index size() const { return greater<Index>(end - begin, 0); }
  [[nodiscard]] WEFT_KERNEL constexpr bool contains(Index i) const { return begin <= i && i < end; }
  [[nodiscard]] WEFT_KERNEL constexpr Interval shifted(Index by) const {
    return {begin + by, end + by};
  }
  /// The interval extended by `by` at each end. An empty interval stays empty.
  [[nodiscard]] WEFT_KERNEL constexpr Interval grown(Index by) const {
    return empty() ? *this : Interval{begin - by, end + by};
  }
  /// Part number `which`, when the interval is cut into `parts` of about equal size.
  [[nodiscard]] WEFT_KERNEL constexpr Interval part(Index which, Index parts) const {
    return {begin + size() * which / parts, begin + size() * (which + 1) / parts};
  }
  /// The intersection.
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
  /// If set, row y runs only over spans[y] within x. The array is in the executor's memory.
  const Interval* spans = nullptr;
  /// The work for one point, where a five-point stencil is 1. Executors choose their threads by it.
  Index cost = 1;

  [[nodiscard]] WEFT_KERNEL Interval row(Index at) const {
    return spans != nullptr ? x & spans[at] : x;
  }
};

/// Cuts a list into rows, so that threads can share it. The first range has the whole rows, and the
/// second the remainder. Item y * width + x is at (x, y).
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
