// Runs a kernel of one index, kernel(i), for each i from 0 to a count.
#pragma once

#include <weft/sdk/executor.hpp>

namespace weft {

/// The indices are cut into rows of this length, because rows are what threads share out.
inline constexpr Index flat_width = 256;

/// As flat_ranges(). An executor with the static member `divides_rows` shares out a single row
/// among its threads, so it gets all the items in row 0, which takes one launch.
template <class Ex>
std::array<Range, 2> ranges_for(Index count, Index width, Index cost = 1) {
  if constexpr (requires { Ex::divides_rows; }) {
    return {Range{.x = {0, count}, .y = {0, 1}, .cost = cost}, Range{}};
  } else {
    return flat_ranges(count, width, cost);
  }
}

/// Turns kernel(i) into kernel(x, y, plane). It inherits the kernel's `vectorises_itself`.
template <class Kernel>
struct Flattened : Kernel {
  WEFT_KERNEL auto operator()(Index x, Index y, Index /*plane*/) const {
    return Kernel::operator()((y * flat_width) + x);
  }
};

/// `cost` is the work of one index, as in a Range.
template <Executor Ex, class Kernel>
void for_each_index(Ex& ex, Index count, const Kernel& kernel, Index cost = 1) {
  for (const Range& range : ranges_for<Ex>(count, flat_width, cost)) {
    if (!range.y.empty()) ex.for_each(range, Flattened<Kernel>{kernel});
  }
}

}  // namespace weft
