// The levels of multigrid as lists of nodes, so that time and memory follow the nodes and not the
// box. Level l has a node every 2^l pixels, and level 0 has the pixels themselves.
//
// A smooth membrane needs every pixel only near the mask's edge. Further in it is bilinear on ever
// larger cells, as in the quadtree of Agarwala (2007). A cell that is not divided is a leaf. A
// level then has only the nodes of its own leaves and of the finer levels' region. Its nodes that
// touch a coarser leaf are its interface, and are interpolated from the next level.
//
//   mask's edge |.|.|.|.|.|.|.|.|. .|. .|. .|. .|. . . .|. . . .|
//                   level 0     ^    level 1    ^    level 2
#pragma once

#include <poisson/problem/region.hpp>

#include <cstdint>
#include <vector>

namespace weft::poisson {

/// The number of a node. The levels' nodes follow each other, from 1. Node 0 stands for every
/// absent one, and its values are zero.
using Node = std::int32_t;

struct Hierarchy {
  struct Level {
    PixelSet nodes;
    PixelSet leaves;          ///< Empty on level 0, where it would be all cells but the next.
    PixelSet within_coarser;  ///< The cells that lie in a coarser level's leaf.
    Index first = 1;          ///< The number of its first node.

    [[nodiscard]] Interval numbers() const { return {first, first + nodes.size()}; }
  };

  /// A coarse leaf lies at least `leaf_distance` times its side from the mask's edge. With 0 there
  /// are none, and every unknown is a node of level 0.
  Hierarchy(const Region& region, Index leaf_distance);

  std::vector<Level> levels;
  Index levels_with_leaves = 1;

  [[nodiscard]] bool has_coarse_leaves() const { return levels_with_leaves > 1; }

  /// The numbers of all nodes, and of those that hold the solution.
  [[nodiscard]] Interval all_nodes() const { return {1, levels.back().numbers().end}; }
  [[nodiscard]] Interval solution_nodes() const {
    return {1, levels[levels_with_leaves - 1].numbers().end};
  }
};

}  // namespace weft::poisson
