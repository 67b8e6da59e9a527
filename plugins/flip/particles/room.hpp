// Where particles may be, and how they get past what is in their way.
#pragma once

#include <flip/scene/shape.hpp>

namespace weft::flip {

/// Between a particle and a solid.
inline constexpr float margin = 0.05F;

/// The tank's inside, for a grid of so many cells.
WEFT_KERNEL inline Box within_walls(Vec3 cells) { return Box{{}, cells}.grown(-1 - margin); }

/// All in a box that is outside a solid.
template <class Solid>
struct Room {
  /// No obstacle is thinner than four of these, so a step never reaches the middle of one.
  static constexpr float shortest_step = 0.25F;

  Box box;
  Solid solid;

  /// The nearest place in it, or in a crevice that has none, `fallback`.
  [[nodiscard]] WEFT_KERNEL Vec3 admit(Vec3 point, Vec3 fallback) const {
    point = box.nearest(point);
    const float distance = solid.distance(point);
    if (distance >= margin) return point;
    point = box.nearest(point + normal_of(solid, point) * (margin - distance));
    return solid.distance(point) > 0 ? point : fallback;
  }

  /// Goes in steps, and so along the solid and never through it. may_go(from, to) can veto one.
  template <class Veto>
  [[nodiscard]] WEFT_KERNEL Vec3 slide(Vec3 point, Vec3 path, const Veto& may_go) const {
    const Vec3 way = normalised(path, {});
    WEFT_ROLLED
    for (float left = lesser(length(path), 32.0F); left > 0;) {
      const float step = lesser(left, greater(solid.distance(point) - margin, shortest_step));
      const Vec3 next = admit(point + way * step, point);
      if (may_go(point, next)) point = next;
      left -= step;
    }
    return point;
  }

  [[nodiscard]] WEFT_KERNEL Vec3 slide(Vec3 point, Vec3 path) const {
    return slide(point, path, [](Vec3 /*from*/, Vec3 /*to*/) { return true; });
  }
};

}  // namespace weft::flip
