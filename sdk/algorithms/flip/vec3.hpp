// Points and directions. Within the solver, lengths are in cells and times in seconds.
#pragma once

#include <weft/sdk/range.hpp>

namespace weft::flip {

struct Vec3 {
  float x = 0, y = 0, z = 0;

  WEFT_KERNEL float& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  WEFT_KERNEL float operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  WEFT_KERNEL Vec3 operator+(Vec3 b) const { return {x + b.x, y + b.y, z + b.z}; }
  WEFT_KERNEL Vec3 operator-(Vec3 b) const { return {x - b.x, y - b.y, z - b.z}; }
  WEFT_KERNEL Vec3 operator*(float factor) const { return {x * factor, y * factor, z * factor}; }

  WEFT_KERNEL static Vec3 all(float value) { return {value, value, value}; }
  WEFT_KERNEL static Vec3 unit(int axis) {
    return {axis == 0 ? 1.0F : 0, axis == 1 ? 1.0F : 0, axis == 2 ? 1.0F : 0};
  }
};

WEFT_KERNEL inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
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

}  // namespace weft::flip
