// A scene that has been checked, with its lengths in cells, and the particles that it brings.
#pragma once

#include <weft/sdk/context.hpp>

#include <flip/scene/flow.hpp>
#include <flip/scene/track.hpp>

#include <deque>
#include <map>

namespace weft::flip {

/// A particle's numbers: position, velocity, and for APIC the gradient of each velocity component.
inline constexpr int plain_channels = 6, affine_channels = 15;

/// One of whitewater has a position, a velocity, the seconds that it has left, and its kind.
inline constexpr int life_channel = 6, kind_channel = 7, diffuse_channels = 8;

constexpr int channels_of(const SceneOptions& options) {
  return options.transfer == Transfer::apic ? affine_channels : plain_channels;
}

/// Where particles vanish during some sub-step.
struct Drain {
  int shape;      ///< Among Scene::drain_shapes.
  double volume;  ///< The cells that it may take in a second, or 0 for all that touches it.
};

class Scene {
 public:
  struct Obstacle {
    const Body& body;
    std::optional<Track> track;
  };

  /// Throws InputError, which names the key.
  Scene(const SceneOptions& given, const Data& meshes, const Context& context);

  [[nodiscard]] int channels() const { return channels_of(options); }
  [[nodiscard]] Vec3 cells() const { return domain.box.most; }
  [[nodiscard]] int vertical() const;  ///< The axis that gravity is nearest to.

  /// At which whitewater is made at its full rate.
  [[nodiscard]] float whitewater_speed() const;

  /// Of its triangles, which its options do not tell.
  [[nodiscard]] std::string mesh_digest() const;

  /// The obstacles that have keyframes, over a sub-step. The thinnest comes last, and so has
  /// the last word on a particle that is squeezed between two.
  [[nodiscard]] std::vector<Mover> movers(double time, double step) const;

  // From that frame to the next.

  [[nodiscard]] double speed_after(Index frame) const;  ///< That a sub-step must allow for.
  [[nodiscard]] std::vector<Drain> drains_after(Index frame) const;
  [[nodiscard]] bool has_inflow_after(Index frame) const;

  /// The cells in these planes of z that each shape fills, and last, that all do together.
  [[nodiscard]] std::vector<Index> count_cells(Interval planes) const;

  /// The cells in these planes of z that are free of the walls and the fixed obstacles.
  [[nodiscard]] Index count_free_cells(Interval planes) const;

  /// Whether an inflow or a moving obstacle could press liquid together.
  [[nodiscard]] bool can_squeeze() const { return !inflows.empty() || !movers_by_depth_.empty(); }

  /// The end of a message about liquid that has no room, if a mesh could be the cause.
  [[nodiscard]] const char* advice_on_vessels() const;

  /// That the inflows will have delivered by that frame, in cells.
  [[nodiscard]] double inflow_volume(Index frame) const;

  /// Those that start in these planes.
  [[nodiscard]] Channels seed(Interval planes) const;

  /// Those that the inflows have put in these planes between two times after that frame.
  [[nodiscard]] Channels pour(Index frame, double from, double to, Interval planes) const;

  SceneOptions options;
  Domain domain;
  Vec3 gravity;
  std::vector<Obstacle> obstacles;
  std::vector<Flow> inflows;        ///< A mesh's shape is measured only if there is viscosity.
  std::vector<Shape> fixed_shapes;  ///< Of the obstacles that have no keyframes.
  std::vector<Shape> drain_shapes;  ///< The outflows', and then the open sides'.

 private:
  struct Pool {
    Shape shape;
    Vec3 velocity;
  };

  struct Reader;

  void add_obstacle(const ObstacleOptions& given, const Reader& reader);
  void add_inflow(const InflowOptions& given, const Reader& reader);
  void add_outflow(const OutflowOptions& given, const Reader& reader);
  void open_side(Side side);

  [[nodiscard]] Union<Shape> fixed() const {
    return {fixed_shapes.data(), static_cast<int>(fixed_shapes.size())};
  }

  /// Calls visit(centre, pool, whether no later one has it too, the obstacles) on the full cells,
  /// in order.
  template <class Visitor>
  void for_each_full_cell(Interval planes, const Visitor& visit) const;

  std::deque<Body> bodies_;
  std::vector<Pool> pools_;
  std::multimap<float, std::size_t> movers_by_depth_;
  std::vector<Flow> outflows_;
  std::vector<double> outflow_volumes_;
};

}  // namespace weft::flip
