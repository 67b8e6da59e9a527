// A bounding volume hierarchy, which finds the triangles near a point or along a ray.
#pragma once

#include <flip/geometry/triangle.hpp>

#include <vector>

namespace weft::flip {

class TriangleTree {
 public:
  /// Visitors get indices into `triangles`, which must outlive the tree.
  explicit TriangleTree(std::span<const Triangle> triangles);

  /// Calls visit(index, distance) on the triangles within `reach`. The visitor may shorten `reach`.
  template <class Visitor>
  void for_each_near(Vec3 point, const float& reach, const Visitor& visit) const {
    const auto squared_gap = [&](const Box& box) {
      const Vec3 gap = point - box.nearest(point);
      return dot(gap, gap);
    };
    search([&](const Box& box) { return squared_gap(box) <= reach * reach; },
           [&](const Box& a, const Box& b) { return squared_gap(b) < squared_gap(a); },
           [&](Index i) { visit(i, triangles_[i].distance(point)); });
  }

  /// Calls visit(index, t) on the triangles that the ray hits.
  template <class Visitor>
  void for_each_hit(const Ray& ray, const Visitor& visit) const {
    search([&](const Box& box) { return ray.within(box.grown(1e-3F)).has_value(); },
           [](const Box& /*a*/, const Box& /*b*/) { return false; },
           [&](Index i) {
             if (const auto t = ray.intersect(triangles_[i])) visit(i, *t);
           });
  }

 private:
  static constexpr Index leaf_size = 4;

  struct Node {
    Box box;
    Interval members;    // A range of order_.
    Index children = 0;  // The first of its two children, or 0 for a leaf.
  };

  void split(Index node, std::span<const Vec3> middles);

  template <class Filter, class Order, class Visitor>
  void search(const Filter& may_contain, const Order& second_goes_first,
              const Visitor& visit) const {
    std::array<Index, 64> stack;
    stack[0] = 0;
    for (int count = order_.empty() ? 0 : 1; count > 0;) {
      const Node& node = nodes_[stack[--count]];
      if (!may_contain(node.box)) continue;
      if (node.children == 0) {
        for (Index i = node.members.begin; i < node.members.end; ++i) visit(order_[i]);
        continue;
      }
      const Index first =
          second_goes_first(nodes_[node.children].box, nodes_[node.children + 1].box) ? 1 : 0;
      stack[count++] = node.children + 1 - first;
      stack[count++] = node.children + first;
    }
  }

  std::span<const Triangle> triangles_;
  std::vector<Index> order_;
  std::vector<Node> nodes_;
};

}  // namespace weft::flip
