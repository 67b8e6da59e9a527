// Points and directions. Within the solver, lengths are in cells and times in seconds.
#pragma once

#include <weft/sdk/range.hpp>

namespace weft::flip {

struct Vec3 {
  float x = 0, y = 0, z = 0;

  WEFT_KERNEL float& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  WEFT_KERNEL float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  bool operator==(const Vec3&) const = default;

  WEFT_KERNEL Vec3 operator+(Vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  WEFT_KERNEL Vec3 operator-(Vec3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  WEFT_KERNEL Vec3 operator*(float factor) const { return {x * factor, y * factor, z * factor}; }

  WEFT_KERNEL static Vec3 all(float value) { return {value, value, value}; }
  WEFT_KERNEL static Vec3 unit(int axis) {
    return {axis == 0 ? 1.0F : 0, axis == 1 ? 1.0F : 0, axis == 2 ? 1.0F : 0};
  }
};

WEFT_KERNEL inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
WEFT_KERNEL inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
WEFT_KERNEL inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }

/// `otherwise` for a vector with no direction.
WEFT_KERNEL inline Vec3 normalised(Vec3 a, Vec3 otherwise) {
  const float size = length(a);
  return size > 1e-12F ? a * (1 / size) : otherwise;
}

/// A NaN gives `least`, so that even a simulation that has blown up stays within its arrays.
WEFT_KERNEL inline float clamped(float value, float least, float most) {
  return lesser(greater(least, value), most);
}

WEFT_KERNEL inline Vec3 clamped(Vec3 a, Vec3 least, Vec3 most) {
  return {clamped(a.x, least.x, most.x), clamped(a.y, least.y, most.y),
          clamped(a.z, least.z, most.z)};
}

/// Along the axes. It starts empty.
struct Box {
  Vec3 least = Vec3::all(HUGE_VALF), most = Vec3::all(-HUGE_VALF);

  [[nodiscard]] WEFT_KERNEL Vec3 size() const { return most - least; }
  [[nodiscard]] WEFT_KERNEL Vec3 middle() const { return (least + most) * 0.5F; }
  [[nodiscard]] WEFT_KERNEL Vec3 nearest(Vec3 point) const { return clamped(point, least, most); }
  [[nodiscard]] WEFT_KERNEL Box grown(float by) const {
    return {least - Vec3::all(by), most + Vec3::all(by)};
  }

  [[nodiscard]] Vec3 corner(int c) const {
    return {(c % 2 != 0 ? most : least).x, (c / 2 % 2 != 0 ? most : least).y,
            (c / 4 != 0 ? most : least).z};
  }
  [[nodiscard]] bool is_empty() const {
    return least.x > most.x || least.y > most.y || least.z > most.z;
  }

  /// The overlap.
  Box operator&(Box other) const {
    for (int a = 0; a < 3; ++a) {
      other.least[a] = greater(least[a], other.least[a]);
      other.most[a] = lesser(most[a], other.most[a]);
    }
    return other;
  }

  void add(Vec3 point) { add(Box{point, point}); }
  void add(const Box& other) {
    for (int a = 0; a < 3; ++a) {
      least[a] = lesser(least[a], other.least[a]);
      most[a] = greater(most[a], other.most[a]);
    }
  }
};

}  // namespace weft::flip
