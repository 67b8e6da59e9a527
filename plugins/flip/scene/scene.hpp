// A validated scene, with its lengths in cells. It seeds and emits the particles.
#pragma once

#include <weft/sdk/context.hpp>

#include <flip/scene/flow.hpp>
#include <flip/scene/track.hpp>

#include <deque>
#include <map>

namespace weft::flip {

/// A shape that removes particles during a sub-step.
struct Drain {
  int shape;  ///< An index into Scene::drain_shapes.
  double
      volume;  ///< The cells of liquid that it removes in a second, or 0 for all that touches it.
};

class Scene {
 public:
  struct Obstacle {
    const Body& body;
    std::optional<Track> track;
  };

  /// Throws an InputError that names the key.
  Scene(const SceneOptions& given, const Data& meshes, const Context& context);

  [[nodiscard]] int channels() const {
    return options.transfer == Transfer::apic ? affine_channels : plain_channels;
  }
  [[nodiscard]] Vec3 cells() const { return domain.box.max; }
  [[nodiscard]] int vertical() const;  ///< The axis that gravity is nearest to.

  /// The speed at which whitewater is emitted at its full rate.
  [[nodiscard]] float whitewater_speed() const;

  /// Every shape, in this order: the liquids, the obstacles, the inflows and the outflows.
  [[nodiscard]] const std::deque<Body>& bodies() const { return bodies_; }

  /// Whether particles can ever meet an obstacle or a drain.
  [[nodiscard]] bool has_collisions() const { return !obstacles.empty() || !drain_shapes.empty(); }

  /// The obstacles that have keyframes, during a sub-step. The thinnest comes last, so that a
  /// particle that is squeezed between two ends up on the right side of it.
  [[nodiscard]] UnionStorage<MovingObstacle> moving_obstacles(double time, double step) const;

  // These three apply from `frame` to the next frame.

  [[nodiscard]] double speed_after(Index frame) const;  ///< The fastest obstacle or inflow.
  [[nodiscard]] std::vector<Drain> drains_after(Index frame) const;
  [[nodiscard]] bool has_inflow_after(Index frame) const;

  /// The number of cells that each [[liquid]] fills in these planes of z. An extra last entry
  /// counts their union.
  [[nodiscard]] std::vector<Index> count_cells(Interval planes) const;

  /// The number of cells in these planes of z that are free of the walls and the fixed obstacles.
  [[nodiscard]] Index count_free_cells(Interval planes) const;

  /// Whether an inflow or a moving obstacle could compress the liquid.
  [[nodiscard]] bool can_compress() const { return !inflows.empty() || !moving_by_depth_.empty(); }

  /// Advice to append to a message about liquid that has no space, if a mesh could be the cause.
  [[nodiscard]] const char* closed_vessel_hint() const;

  /// The volume in cells that the inflows will have delivered by that frame.
  [[nodiscard]] double inflow_volume(Index frame) const;

  /// The initial particles in these planes of z.
  [[nodiscard]] Channels seed(Interval planes) const;

  /// The particles that the inflows add to these planes of z between two times after `frame`.
  [[nodiscard]] Channels emit_inflows(Index frame, double from, double to, Interval planes) const;

  SceneOptions options;
  Domain domain;
  Vec3 gravity;
  std::vector<Obstacle> obstacles;
  std::vector<Flow> inflows;        ///< A mesh here has distances only if there is viscosity.
  UnionStorage<Shape> fixed;        ///< The obstacles that have no keyframes.
  std::vector<Shape> drain_shapes;  ///< The outflows, and then the open sides.

 private:
  struct Reader;

  void add_obstacle(const ObstacleOptions& given, const Reader& reader);
  void add_inflow(const InflowOptions& given, const Reader& reader);
  void add_outflow(const OutflowOptions& given, const Reader& reader);
  void open_side(Side side);

  /// Calls visit(centre, liquids, obstacles) for each cell that a [[liquid]] fills, with the
  /// indices of all that do.
  template <class Visitor>
  void for_each_full_cell(Interval planes, const Visitor& visit) const;

  std::deque<Body> bodies_;
  UnionStorage<Shape> liquids_;
  std::vector<Vec3> liquid_velocities_;
  std::multimap<float, std::size_t> moving_by_depth_;
  std::vector<Flow> outflows_;
  std::vector<double> outflow_volumes_;
};

}  // namespace weft::flip
