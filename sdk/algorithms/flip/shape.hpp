// Spheres and boxes, by their signed distance.
#pragma once

#include <algorithms/flip/vec3.hpp>

namespace weft::flip {

/// All within `radius` of a box. A sphere's box is a point.
struct Shape {
  Vec3 least, most;
  float radius = 0;

  /// Negative inside.
  [[nodiscard]] WEFT_KERNEL float distance(Vec3 point) const {
    float depth = -HUGE_VALF;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a)
      depth = greater(depth, greater(least[a] - point[a], point[a] - most[a]));
    return (depth > 0 ? length(point - clamped(point, least, most)) : depth) - radius;
  }
};

/// The union of the obstacles.
struct Obstacles {
  const Shape* shapes = nullptr;
  Index count = 0;

  [[nodiscard]] WEFT_KERNEL float distance(Vec3 point) const {
    float nearest = 1e9F;
    WEFT_ROLLED
    for (Index i = 0; i < count; ++i) nearest = lesser(nearest, shapes[i].distance(point));
    return nearest;
  }

  [[nodiscard]] WEFT_KERNEL Vec3 normal(Vec3 point) const {
    const auto slope = [&](int axis) {
      const Vec3 step = Vec3::unit(axis) * (1.0F / 64);
      return distance(point + step) - distance(point - step);
    };
    return normalised({slope(0), slope(1), slope(2)}, Vec3::unit(1));
  }
};

/// Where particles may be.
struct Room {
  /// Between a particle and a solid.
  static constexpr float margin = 0.05F;

  Vec3 cells;
  Obstacles obstacles;

  [[nodiscard]] WEFT_KERNEL Vec3 within_walls(Vec3 point) const {
    return clamped(point, Vec3::all(1 + margin), cells - Vec3::all(1 + margin));
  }

  /// The nearest place outside the solids, or in a crevice that has none, `fallback`.
  [[nodiscard]] WEFT_KERNEL Vec3 admit(Vec3 point, Vec3 fallback) const {
    point = within_walls(point);
    const float distance = obstacles.distance(point);
    if (distance >= margin) return point;
    point = within_walls(point + obstacles.normal(point) * (margin - distance));
    return obstacles.distance(point) > 0 ? point : fallback;
  }
};

}  // namespace weft::flip
