#include <flip/geometry/box_tree.hpp>

#include <algorithm>
#include <numeric>

namespace weft::flip {
namespace {

Index leaves_below(Index node, Index count) {
  Index leaves = 0;
  for (Interval level{node, node + 1}; level.begin < 2 * count;
       level = {2 * level.begin, 2 * level.end}) {
    leaves += (level & Interval{count, 2 * count}).size();
  }
  return leaves;
}

Box padded_for_rounding(const Box& box) {
  float largest = 0;
  for (int a = 0; a < 3; ++a) largest = std::max({largest, -box.min[a], box.max[a]});
  return box.grown(1e-3F + 1e-5F * largest);
}

/// Divides the members between the children, along the axis on which they are spread most widely.
void fill_node(std::vector<BoxNode>& nodes, Index node, std::span<const Box> boxes,
               std::span<int> members) {
  if (members.size() == 1) {
    nodes[node] = {padded_for_rounding(boxes[members[0]]), members[0]};
    return;
  }
  Box spread;
  for (const int i : members) spread.add(boxes[i].middle());
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int a) { return spread.size()[a]; });
  const Index first = leaves_below(2 * node, std::ssize(boxes));
  std::ranges::nth_element(members, members.begin() + first, {},
                           [&](int i) { return boxes[i].middle()[axis]; });
  fill_node(nodes, 2 * node, boxes, members.first(first));
  fill_node(nodes, 2 * node + 1, boxes, members.subspan(first));
  nodes[node].box = nodes[2 * node].box;
  nodes[node].box.add(nodes[2 * node + 1].box);
}

}  // namespace

std::vector<BoxNode> build_box_tree(std::span<const Box> boxes) {
  std::vector<BoxNode> nodes(2 * boxes.size());
  std::vector<int> members(boxes.size());
  std::iota(members.begin(), members.end(), 0);
  if (!boxes.empty()) fill_node(nodes, 1, boxes, members);
  return nodes;
}

}  // namespace weft::flip
