// What an algorithm may ask of the hardware. Algorithms are templates over an executor `ex`:
//
//   ex.arena()
//       The Arena that its Buffers come from. Kernels see this memory; the host may not.
//   ex.upload(to, from, bytes), ex.download(to, from, bytes), ex.zero(to, bytes)
//       Copies between the host and that memory, and clears it.
//   ex.for_each(range, kernel)
//       Calls kernel(x, y, plane) on each point, in any order or at once.
//   ex.reduce_rows(range, reduction, kernel, results)
//       Combines what the kernel returns on all points of row y into results[y - range.y.begin],
//       on the host. The order depends on the range alone, never on threads or timing.
//   ex.exclusive_scan(values, count)
//       Replaces each Index by the sum of those before it.
//   ex.alternate(first, second, count, tile)
//       As `count` calls of for_each, on the two Launches in turn. Each reads what the other
//       writes, at most one row away, and at most one column away unless tile.columns covers whole
//       rows. That promise lets the executor carry a tile through many turns while it is in cache.
//
// Calls take effect in their order. A kernel is a small, trivially copyable functor that does not
// throw, and that writes nothing which another point of the same call reads or writes. CPUs run
// neighbouring points in one vector, unless the kernel has a static member `vectorises_itself`.
#pragma once

#include <weft/sdk/arena.hpp>
#include <weft/sdk/range.hpp>

#include <concepts>
#include <span>
#include <vector>

namespace weft {

// A reduction names its Value, whose default is the identity, and combines two.

struct Sum {
  using Value = double;
  WEFT_KERNEL double operator()(double a, double b) const { return a + b; }
};

/// Of values that are not negative.
struct Max {
  using Value = double;
  WEFT_KERNEL double operator()(double a, double b) const { return greater(a, b); }
};

template <class Ex>
concept Executor = requires(Ex& ex, void* memory, Index* values, const Range& range,
                            double (*kernel)(Index, Index, Index), double* results) {
  { ex.arena() } -> std::same_as<Arena&>;
  ex.upload(memory, memory, Index{});
  ex.download(memory, memory, Index{});
  ex.zero(memory, Index{});
  ex.for_each(range, kernel);
  ex.reduce_rows(range, Sum{}, kernel, results);
  ex.exclusive_scan(values, Index{});
  ex.alternate(Launch{range, kernel}, Launch{range, kernel}, Index{}, Tile{});
};

template <class Reduction>
typename Reduction::Value fold(std::span<const typename Reduction::Value> values,
                               Reduction reduction) {
  typename Reduction::Value total{};
  for (const auto& value : values) total = reduction(total, value);
  return total;
}

/// One value for each row of the range.
template <Executor Ex, class Reduction, class Kernel>
auto reduce_rows(Ex& ex, const Range& range, Reduction reduction, const Kernel& kernel) {
  std::vector<typename Reduction::Value> rows(range.y.size());
  ex.reduce_rows(range, reduction, kernel, rows.data());
  return rows;
}

template <Executor Ex, class T>
Buffer<T> upload(Ex& ex, const std::vector<T>& values) {
  Buffer<T> buffer(ex.arena(), std::ssize(values));
  ex.upload(buffer.data(), values.data(), buffer.bytes());
  return buffer;
}

}  // namespace weft
