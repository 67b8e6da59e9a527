// A bounding volume hierarchy that kernels can search. It finds the parts of a scene that are near
// a place, in a time that grows with the logarithm of their number.
#pragma once

#include <flip/geometry/vec3.hpp>

#include <span>
#include <vector>

namespace weft::flip {

/// The nodes lie as in a heap: the root is node 1, and the children of node i are 2 i and 2 i + 1.
/// With n boxes, the nodes from n on are the leaves.
struct BoxNode {
  Box box;
  int part;  ///< A leaf's index among the boxes.
};

/// The nodes' boxes are a little larger than the given ones, to allow for rounding.
std::vector<BoxNode> build_box_tree(std::span<const Box> boxes);

struct BoxTree {
  const BoxNode* nodes = nullptr;
  int count = 0;                 ///< The number of boxes.
  int root = count > 0 ? 1 : 0;  ///< It is 0 if there is nothing to search.

  /// Calls visit(index) on every box within `reach` of the point, and perhaps on a few others. The
  /// visitor may shorten `reach`. Boxes that contain the point are within any reach.
  template <class Visitor>
  WEFT_KERNEL void for_each_near(Vec3 point, const float& reach, const Visitor& visit) const {
    search({point, point}, reach, [&](int leaf) { visit(nodes[leaf].part); });
  }

  /// The smallest subtree that has all the boxes that touch the region.
  [[nodiscard]] WEFT_KERNEL BoxTree around(const Box& region) const {
    int common = 0;
    search(region, 0, [&](int leaf) {
      if (common == 0) common = leaf;
      while (common != leaf) {
        const int deeper = greater(common, leaf);
        common = lesser(common, leaf);
        leaf = deeper / 2;
      }
    });
    return {nodes, count, common};
  }

 private:
  /// The nearer child goes first. A stack would not fit a GPU's registers, so `pending` has a bit
  /// for each ancestor, which is set if its sibling is still to be searched.
  template <class Visitor>
  WEFT_KERNEL void search(const Box& region, const float& reach, const Visitor& visit) const {
    const auto squared_gap = [&](int node) {
      const Vec3 before = nodes[node].box.min - region.max;
      const Vec3 after = region.min - nodes[node].box.max;
      const Vec3 gap{greater(greater(before.x, after.x), 0.0F),
                     greater(greater(before.y, after.y), 0.0F),
                     greater(greater(before.z, after.z), 0.0F)};
      return dot(gap, gap);
    };
    const auto is_near = [&](float squared) {
      return squared <= 1.001F * reach * greater(reach, 0.0F);
    };
    unsigned pending = 0;
    WEFT_ROLLED
    for (int node = root; node > 0;) {
      if (node >= count) {
        visit(node);
      } else {
        const float first = squared_gap(2 * node);
        const float second = squared_gap(2 * node + 1);
        if (is_near(lesser(first, second))) {
          node = 2 * node + (second < first ? 1 : 0);
          pending = pending << 1U | (is_near(greater(first, second)) ? 1U : 0U);
          continue;
        }
      }
      do {
        if (pending == 0) return;
        for (; pending % 2 == 0; pending /= 2) node /= 2;
        node ^= 1;
        pending ^= 1U;
      } while (!is_near(squared_gap(node)));
    }
  }
};

}  // namespace weft::flip
