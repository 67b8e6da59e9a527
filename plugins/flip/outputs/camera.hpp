// An orthographic view of the tank from the front, the right and above.
#pragma once

#include <flip/geometry/triangle.hpp>

#include <algorithm>

namespace weft::flip {

class Camera {
 public:
  /// Samples along each side of a pixel.
  static constexpr Index oversampling = 2;

  // The view is rotated by 30 degrees, and tilted by 25.
  static constexpr Vec3 right{0.866025F, 0, -0.5F};
  static constexpr Vec3 down{0.211309F, -0.906308F, 0.365998F};
  static constexpr Vec3 away{-0.453154F, -0.422618F, -0.784886F};

  Camera(Vec3 cells, int pixels) : width(oversampling * pixels), cells_(cells) {
    const auto extent = [&](Vec3 along) {
      return dot(cells, {magnitude(along.x), magnitude(along.y), magnitude(along.z)});
    };
    const float aspect = std::clamp(extent(down) / extent(right), 0.4F, 0.9F);
    // Video codecs need an even number of pixels.
    height = 2 * oversampling * std::lround(aspect * static_cast<float>(pixels) / 2);
    scale_ = 0.97F * lesser(static_cast<float>(width) / extent(right),
                            static_cast<float>(height) / extent(down));
  }

  /// Returns x and y in samples, and the depth in cells.
  [[nodiscard]] Vec3 project(Vec3 point) const {
    const Vec3 offset = point - cells_ * 0.5F;
    return {dot(offset, right) * scale_ + static_cast<float>(width) / 2,
            dot(offset, down) * scale_ + static_cast<float>(height) / 2,
            dot(offset, away) + length(cells_)};
  }

  /// The ray through a sample. Its t is the depth.
  [[nodiscard]] Ray ray(Index x, Index y) const {
    return {cells_ * 0.5F - away * length(cells_) +
                right * (static_cast<float>(2 * x + 1 - width) / 2 / scale_) +
                down * (static_cast<float>(2 * y + 1 - height) / 2 / scale_),
            away};
  }

  /// Calls visit(x, y) on the samples in a box of projected points.
  template <class Visitor>
  void for_each_in(const Box& box, const Visitor& visit) const {
    const auto along = [&](int axis, Index size) {
      const auto sample = [&](float at) {
        return static_cast<Index>(clamped(at, 0, static_cast<float>(size)));
      };
      return Interval{sample(box.min[axis] + 0.499F), sample(box.max[axis] + 0.501F)};
    };
    const Interval xs = along(0, width);
    const Interval ys = along(1, height);
    for (Index y = ys.begin; y < ys.end; ++y) {
      for (Index x = xs.begin; x < xs.end; ++x) visit(x, y);
    }
  }

  /// Rasterises a projected triangle, unless it faces away. Calls visit(x, y, depth, barycentric
  /// weights) on each sample in it.
  template <class Visitor>
  void for_each_in(const Triangle& triangle, const Visitor& visit) const {
    const auto& points = triangle.corners;
    // Twice the area of the triangle with a point in place of corner c.
    const auto area = [&](int c, float x, float y) {
      const Vec3& from = points[(c + 1) % 3];
      const Vec3& to = points[(c + 2) % 3];
      return (to.x - x) * (from.y - y) - (from.x - x) * (to.y - y);
    };
    const float whole = area(0, points[0].x, points[0].y);
    if (whole <= 0) return;
    for_each_in(triangle.bounds(), [&](Index x, Index y) {
      const auto weight = [&](int c) {
        return area(c, static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F);
      };
      Vec3 weights{weight(0), weight(1), weight(2)};
      if (lesser(lesser(weights.x, weights.y), weights.z) < 0) return;
      weights = weights * (1 / whole);
      visit(x, y, dot(weights, {points[0].z, points[1].z, points[2].z}), weights);
    });
  }

  Index width, height;  ///< In samples.

 private:
  Vec3 cells_;
  float scale_;  // Samples per cell.
};

}  // namespace weft::flip
