// Runs a kernel of one node on an interval of nodes, and finds a level's nodes by their place.
#pragma once

#include <poisson/lists/storage.hpp>

namespace weft::poisson {

/// What a kernel sees of a level of the Hierarchy.
struct LevelView {
  PixelSetView nodes, leaves, within_coarser;
  Index first = 0;
  int level = 0;
};

/// A level beyond the first and the last has no nodes.
inline LevelView view_of(const Hierarchy& hierarchy, const DeviceSets& sets, Index level) {
  if (level < 0 || level >= std::ssize(hierarchy.levels)) return {};
  return {sets[3 * level], sets[3 * level + 1], sets[3 * level + 2], hierarchy.levels[level].first,
          static_cast<int>(level)};
}

/// Finds nodes in one row of a level, as a RowCursor does.
struct NodeCursor {
  RowCursor row;
  Index first;

  WEFT_KERNEL NodeCursor(const PixelSetView& nodes, Index first_node, Index y)
      : row(nodes.cursor(y)), first(first_node) {}

  WEFT_KERNEL Node operator()(Index x) {
    const Index number = row.find(x);
    return number == RowCursor::absent ? 0 : static_cast<Node>(first + number);
  }
};

namespace kernels {

/// The nodes are cut into rows of this length, because threads share out rows.
inline constexpr Index nodes_per_row = 512;

template <class Kernel>
struct OnNodes {
  // Vectors hold channels; across nodes they would need gathers.
  static constexpr bool vectorises_itself = true;

  Interval nodes;
  Kernel kernel;

  WEFT_KERNEL auto operator()(Index x, Index y, Index /*plane*/) const {
    const Index node = nodes.begin + y * nodes_per_row + x;
    return node < nodes.end ? kernel(node) : decltype(kernel(node))();
  }
};

}  // namespace kernels

template <Executor Ex>
Range range_of_nodes(Interval nodes) {
  // A GPU takes the cost for the number of points that are too many for one block.
  return {.x = {0, lesser(nodes.size(), kernels::nodes_per_row)},
          .y = {0, ceil_div(nodes.size(), kernels::nodes_per_row)},
          .cost = Ex::shares_host_memory ? 4 : 1};
}

template <Executor Ex, class Kernel>
void for_each_node(Ex& ex, Interval nodes, const Kernel& kernel) {
  ex.for_each(range_of_nodes<Ex>(nodes), kernels::OnNodes<Kernel>{nodes, kernel});
}

/// As reduce_then().
template <Executor Ex, class Reduction, class Kernel, class Finish>
void reduce_nodes(Ex& ex, Interval nodes, Reduction reduction, const Kernel& kernel,
                  const Finish& finish) {
  reduce_then(ex, range_of_nodes<Ex>(nodes), reduction, kernels::OnNodes<Kernel>{nodes, kernel},
              finish);
}

}  // namespace weft::poisson
