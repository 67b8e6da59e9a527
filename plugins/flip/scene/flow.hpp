// An inflow or an outflow: a body that liquid passes through at a given velocity.
#pragma once

#include <flip/particles/channels.hpp>
#include <flip/particles/free_space.hpp>
#include <flip/scene/body.hpp>

namespace weft::flip {

/// The sub-step for which an inflow emits particles.
struct EmissionStep {
  double from, to;  ///< Its start and end, in seconds.
  Vec3 gravity;
  std::uint64_t seed;
  FreeSpace<Obstacles> space;
  Interval planes;  ///< Particles outside these planes of z are left out.
};

class Flow {
 public:
  /// Throws an InputError that names the key. A flow with no velocity has no area.
  Flow(const FlowOptions& given, const Body& through, const Domain& domain, double fps);

  [[nodiscard]] bool is_on_after(Index frame) const { return frames.contains(frame); }

  /// The body's cross-section perpendicular to the velocity, within the walls, in square cells.
  [[nodiscard]] double area() const { return area_; }

  /// Whether liquid can leave the body anywhere on that cross-section.
  [[nodiscard]] bool has_outlet(const Union<Shape>& obstacles) const;

  /// Adds the particles that have left the body's downstream side, in layers half a cell apart.
  /// Each layer has its own offset, so that a few layers together sample any cross-section evenly.
  void emit(const EmissionStep& step, Channels& particles) const;

  const Body& body;
  Interval frames;
  Vec3 velocity;
  float speed;

 private:
  /// Calls visit(ray) on a lattice of rays along the velocity. Each ray runs from where it leaves
  /// the body to where it leaves the tank.
  template <class Visitor>
  void for_each_ray(std::array<float, 2> spacing, std::array<double, 2> shift,
                    const Visitor& visit) const;

  /// The spacing of the rays that sample the cross-section.
  [[nodiscard]] std::array<float, 2> fine_spacing() const;
  [[nodiscard]] double measure_area() const;

  double fps_;
  Box inside_;  // The space within the walls.
  Pose axes_;   // Its z axis points downstream.
  Box extent_;  // The body's bounds in those axes.
  double area_;
};

}  // namespace weft::flip
