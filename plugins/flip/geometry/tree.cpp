#include <flip/geometry/tree.hpp>

#include <algorithm>

namespace weft::flip {

TriangleTree::TriangleTree(std::span<const Triangle> triangles) : triangles_(triangles) {
  std::vector<Vec3> middles;
  for (const Triangle& triangle : triangles) {
    order_.push_back(std::ssize(middles));
    middles.push_back(triangle.middle());
  }
  nodes_.push_back({{}, {0, std::ssize(triangles)}});
  split(0, middles);
}

// Splits a node at the median, along the axis on which its triangles are spread most widely.
void TriangleTree::split(Index node, std::span<const Vec3> middles) {
  const Interval members = nodes_[node].members;
  const auto indices = std::span(order_).subspan(members.begin, members.size());
  if (members.size() <= leaf_size) {
    for (const Index i : indices) nodes_[node].box.add(triangles_[i].bounds());
    return;
  }
  Box spread;
  for (const Index i : indices) spread.add(middles[i]);
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int a) { return spread.size()[a]; });
  std::nth_element(indices.begin(), indices.begin() + members.size() / 2, indices.end(),
                   [&](Index a, Index b) { return middles[a][axis] < middles[b][axis]; });
  const Index children = nodes_[node].children = std::ssize(nodes_);
  for (const Index half : {0, 1}) nodes_.push_back({{}, members.part(half, 2)});
  for (const Index child : {children, children + 1}) {
    split(child, middles);
    nodes_[node].box.add(nodes_[child].box);
  }
}

}  // namespace weft::flip
