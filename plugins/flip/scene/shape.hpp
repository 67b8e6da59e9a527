// Spheres, boxes and meshes, by their signed distance, and where they are at some time.
#pragma once

#include <flip/geometry/vec3.hpp>

#include <algorithm>
#include <array>

namespace weft::flip {

/// All within `radius` of a box, which for a sphere is a point. Or a mesh, as its distances at the
/// nodes of a grid that fills the box.
struct Shape {
  static constexpr float node_spacing = 0.5F;

  Box box;
  float radius = 0;
  const float* distances = nullptr;  ///< With x fastest.
  std::array<int, 3> nodes{};

  [[nodiscard]] WEFT_KERNEL Box bounds() const { return box.grown(radius); }
  [[nodiscard]] Index node_count() const { return Index{nodes[0]} * nodes[1] * nodes[2]; }

  /// The least distance of any point.
  [[nodiscard]] float deepest() const {
    return distances != nullptr ? *std::min_element(distances, distances + node_count())
                                : distance(box.middle());
  }

  /// Negative inside. Far from a mesh it may be too small.
  [[nodiscard]] WEFT_KERNEL float distance(Vec3 point) const {
    const Vec3 nearest = clamped(point, box.least, box.most);
    const float apart = length(point - nearest);
    if (distances != nullptr) {
      const float within = interpolate((nearest - box.least) * (1 / node_spacing));
      return apart > 0 ? greater(apart, within) : within;
    }
    float depth = -HUGE_VALF;
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a)
      depth = greater(depth, greater(box.least[a] - point[a], point[a] - box.most[a]));
    return (depth > 0 ? apart : depth) - radius;
  }

 private:
  [[nodiscard]] WEFT_KERNEL float interpolate(Vec3 place) const {
    const int x = lesser(static_cast<int>(place.x), nodes[0] - 2);
    const int y = lesser(static_cast<int>(place.y), nodes[1] - 2);
    const int z = lesser(static_cast<int>(place.z), nodes[2] - 2);
    const auto between = [](float a, float b, float at, int node) {
      return a + (b - a) * (at - static_cast<float>(node));
    };
    const auto in_line = [&](int up, int back) {
      const float* pair = distances + ((z + back) * nodes[1] + y + up) * nodes[0] + x;
      return between(pair[0], pair[1], place.x, x);
    };
    return between(between(in_line(0, 0), in_line(1, 0), place.y, y),
                   between(in_line(0, 1), in_line(1, 1), place.y, y), place.z, z);
  }
};

/// Of anything that has a distance().
template <class Solid>
WEFT_KERNEL Vec3 normal_of(const Solid& solid, Vec3 point) {
  Vec3 slope;
  WEFT_ROLLED
  for (int i = 0; i < 6; ++i) {
    const Vec3 way = Vec3::unit(i / 2) * (i % 2 == 0 ? 1.0F : -1);
    slope = slope + way * solid.distance(point + way * (1.0F / 64));
  }
  return normalised(slope, Vec3::unit(1));
}

/// A turn about the origin, and then a shift.
struct Pose {
  Vec3 x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};  ///< Where the axes go.
  Vec3 shift;

  bool operator==(const Pose&) const = default;

  [[nodiscard]] WEFT_KERNEL Vec3 turned(Vec3 a) const { return x * a.x + y * a.y + z * a.z; }
  [[nodiscard]] WEFT_KERNEL Vec3 to_world(Vec3 point) const { return turned(point) + shift; }
  [[nodiscard]] WEFT_KERNEL Vec3 turned_back(Vec3 a) const {
    return {dot(x, a), dot(y, a), dot(z, a)};
  }
  [[nodiscard]] WEFT_KERNEL Vec3 to_local(Vec3 point) const { return turned_back(point - shift); }

  [[nodiscard]] Box to_world(const Box& box) const {
    Box all;
    for (int c = 0; c < 8; ++c) all.add(to_world(box.corner(c)));
    return all;
  }
};

/// An obstacle that moves, through one sub-step.
struct Mover {
  Shape shape;
  Pose now, next;
  Vec3 drift, spin;  ///< The velocity at the origin, and radians in a second.

  [[nodiscard]] WEFT_KERNEL float distance(Vec3 point) const {
    return shape.distance(now.to_local(point));
  }
  [[nodiscard]] WEFT_KERNEL Vec3 velocity(Vec3 point) const { return drift + cross(spin, point); }

  /// To the grid.
  [[nodiscard]] bool is_as(const Mover& other) const {
    return now == other.now && drift == other.drift && spin == other.spin;
  }
};

/// An inflow that is on.
struct Nozzle {
  Shape shape;
  Vec3 velocity;
};

template <class Part>
struct Union {
  const Part* parts = nullptr;
  int count = 0;

  [[nodiscard]] WEFT_KERNEL float distance(Vec3 point) const {
    float nearest = 1e9F;
    WEFT_ROLLED
    for (int i = 0; i < count; ++i) nearest = lesser(nearest, parts[i].distance(point));
    return nearest;
  }
};

struct Obstacles {
  Union<Shape> fixed;
  Union<Mover> moving;

  [[nodiscard]] WEFT_KERNEL float distance(Vec3 point) const {
    return lesser(fixed.distance(point), moving.distance(point));
  }
};

}  // namespace weft::flip
