// Where keyframes put an obstacle at any time.
#pragma once

#include <flip/scene/body.hpp>

namespace weft::flip {

class Track {
 public:
  /// Throws InputError, which names the key.
  Track(const ObstacleOptions& given, const Body& body, const Domain& domain, double fps);

  [[nodiscard]] bool turns() const { return !rotations_.empty(); }

  /// Times are in seconds.
  [[nodiscard]] Pose pose_at(double time) const;
  [[nodiscard]] Mover through(const Shape& shape, double time, double step) const;

  /// Of its fastest point in the domain, from that frame to the next, or more.
  [[nodiscard]] double speed_after(Index frame) const;

  /// Holds it at all times.
  [[nodiscard]] Box reach() const;

 private:
  using Keys = std::vector<std::pair<double, Triple>>;  // By frame.

  [[nodiscard]] Vec3 position_at(double frame) const;

  Domain domain_;
  double fps_;
  Box bounds_;
  Vec3 pivot_;
  float radius_ = 0;  // Round the pivot.
  Keys positions_, rotations_;
};

}  // namespace weft::flip
