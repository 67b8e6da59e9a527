// Liquid that passes through a body at some velocity: in at an inflow, and out at an outflow.
#pragma once

#include <flip/particles/room.hpp>
#include <flip/scene/body.hpp>

namespace weft::flip {

inline constexpr int particles_per_cell = 8;

/// Particles on the host: a list for each of their numbers.
using Channels = std::vector<std::vector<float>>;
using ChannelViews = std::vector<std::span<const float>>;

/// A sub-step that has been taken.
struct Passage {
  double from, to;  ///< Seconds.
  Vec3 gravity;
  std::uint64_t seed;
  Room<Obstacles> room;
  Interval planes;  ///< Of z. Particles that are elsewhere are left out.
};

class Flow {
 public:
  /// With no velocity, it has no area. Throws InputError, which names the key.
  Flow(const FlowOptions& given, const Body& through, const Domain& domain, double fps);

  [[nodiscard]] bool is_on_after(Index frame) const { return frames.contains(frame); }

  /// In cells: what is seen of the body along the velocity, within the walls. With `obstacles`,
  /// only where liquid could leave it.
  [[nodiscard]] double area(const Union<Shape>* obstacles = nullptr) const;

  /// Adds the particles that have left the body's far side, in layers half a cell apart. Each layer
  /// is shifted, so that over a few they measure any area truly.
  void emit(const Passage& passage, Channels& particles) const;

  const Body& body;
  Interval frames;
  Vec3 velocity;
  float speed;

 private:
  /// Calls visit(ray) on rays along the velocity, so far apart, and each from where it leaves the
  /// body to where it leaves the tank.
  template <class Visitor>
  void for_each_ray(std::array<float, 2> spacing, std::array<double, 2> shift,
                    const Visitor& visit) const;

  double fps_;
  Box inside_;  // The walls.
  Pose axes_;   // z is the way that it flows.
  Box shadow_;  // In those axes.
};

}  // namespace weft::flip
