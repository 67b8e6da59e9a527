// What an algorithm may ask of the hardware. Algorithms are templates over an executor `ex`:
//
//   ex.arena()
//       The Arena that its Buffers come from. Kernels see this memory.
//   Ex::shares_host_memory
//       Whether the host sees that memory too, and kernels the host's.
//   ex.upload(to, from, bytes), ex.download(to, from, bytes), ex.copy(to, from, bytes),
//   ex.zero(to, bytes)
//       Copies into that memory, out of it and within it, and clears it.
//   ex.for_each(range, kernel)
//       Calls kernel(x, y, plane) on each point, in any order or at once.
//   ex.reduce_rows(range, reduction, kernel, results)
//       Combines what the kernel returns on all points of row y into results[y - range.y.begin],
//       on the host. The order depends on the range alone, never on threads or timing.
//   ex.exclusive_scan(values, count)
//       Replaces each Index by the sum of those before it.
//
// alternate() and for_each_in_tiles() below, the functions in queueing.hpp, and sort_by_key() and
// matmul() in numerics/ are built on these. An executor may override them, and every later member
// will be optional. An executor with memory of its own may name its device() and stream(), so that
// operations can pass that memory to each other.
//
// Calls take effect in their order. A kernel is a small, trivially copyable functor that does not
// throw, and that writes nothing which another point of the same call reads or writes. CPUs run
// neighbouring points in one vector, unless the kernel has a static member `vectorises_itself`.
// They compile it for each instruction set, unless it has a static member `baseline_only`, which
// halves the compile time of a kernel that wider vectors do not help.
#pragma once

#include <weft/extensions/queue.h>
#include <weft/sdk/memory/arena.hpp>
#include <weft/sdk/range.hpp>

#include <concepts>
#include <memory>
#include <span>
#include <vector>

namespace weft {

// A reduction combines two of its Values. A default-constructed Value is the identity.

struct Sum {
  using Value = double;
  WEFT_KERNEL double operator()(double a, double b) const { return a + b; }
};

/// The maximum of values that are not negative.
struct Max {
  using Value = double;
  WEFT_KERNEL double operator()(double a, double b) const { return greater(a, b); }
};

using Transfer = weft_transfer;

/// A place in an executor's queue, whose time can be read once the work before it is done.
using Event = std::shared_ptr<void>;

template <class Ex>
concept Executor = requires(Ex& ex, void* memory, Index* values, const Range& range,
                            double (*kernel)(Index, Index, Index), double* results) {
  { ex.arena() } -> std::same_as<Arena&>;
  { Ex::shares_host_memory } -> std::convertible_to<bool>;
  ex.upload(memory, memory, Index{});
  ex.download(memory, memory, Index{});
  ex.copy(memory, memory, Index{});
  ex.zero(memory, Index{});
  ex.for_each(range, kernel);
  ex.reduce_rows(range, Sum{}, kernel, results);
  ex.exclusive_scan(values, Index{});
};

/// As `count` calls of for_each, on the two launches in turn. Each reads what the other writes, at
/// most one row away, and at most one column away unless tile.columns covers whole rows. That
/// promise lets an executor with an alternate() of its own carry a tile through many turns in fast
/// memory.
template <Executor Ex, class Kernel>
void alternate(Ex& ex, const Launch<Kernel>& first, const Launch<Kernel>& second, Index count,
               Tile tile) {
  if constexpr (requires { ex.alternate(first, second, count, tile); }) {
    ex.alternate(first, second, count, tile);
  } else {
    for (Index turn = 0; turn < count; ++turn) {
      const Launch<Kernel>& launch = turn % 2 == 0 ? first : second;
      ex.for_each(launch.range, launch.kernel);
    }
  }
}

/// As for_each, for a kernel that reads all round it in a 3-D grid, where each `lines` rows are a
/// plane. An executor with a for_each_in_tiles() of its own keeps a cube of neighbours together.
template <Executor Ex, class Kernel>
void for_each_in_tiles(Ex& ex, const Range& range, Index lines, const Kernel& kernel) {
  if constexpr (requires { ex.for_each_in_tiles(range, lines, kernel); }) {
    ex.for_each_in_tiles(range, lines, kernel);
  } else {
    ex.for_each(range, kernel);
  }
}

/// A row is reduced in 64 partial results. Point n goes to lane n % 64, and the lanes are then
/// folded in halves. Executors that keep to this order agree to the last bit.
inline constexpr int reduction_lanes = 64;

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

/// One value for several ranges, such as those of flat_ranges(). It covers only this rank.
template <Executor Ex, class Reduction, class Kernel>
auto reduce(Ex& ex, std::span<const Range> ranges, Reduction reduction, const Kernel& kernel) {
  typename Reduction::Value total{};
  for (const Range& range : ranges) {
    if (range.y.empty()) continue;
    total = reduction(total, fold<Reduction>(reduce_rows(ex, range, reduction, kernel), reduction));
  }
  return total;
}

template <Executor Ex, class T>
Buffer<T> upload(Ex& ex, const std::vector<T>& values) {
  Buffer<T> buffer(ex.arena(), std::ssize(values));
  ex.upload(buffer.data(), values.data(), buffer.bytes());
  return buffer;
}

template <Executor Ex, class T>
std::vector<T> download(Ex& ex, const Buffer<T>& buffer) {
  std::vector<T> values(buffer.size());
  ex.download(values.data(), buffer.data(), buffer.bytes());
  return values;
}

}  // namespace weft
