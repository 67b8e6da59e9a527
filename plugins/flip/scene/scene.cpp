#include <flip/scene/scene.hpp>

#include <weft/sdk/random.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

/// Extends each side of the box that touches a wall, so that no particle is pushed out through that
/// side.
void extend_through_walls(Box& box, Vec3 cells) {
  const Box inside = within_walls(cells).grown(-collision_margin);
  for (int a = 0; a < 3; ++a) {
    if (box.min[a] <= inside.min[a]) box.min[a] = -cells[a];
    if (box.max[a] >= inside.max[a]) box.max[a] = 2 * cells[a];
  }
}

}  // namespace

/// Makes bodies from the tables of the scene.
struct Scene::Reader {
  Scene& scene;
  const Data& meshes;
  const Context& context;

  [[nodiscard]] Body& read(const ShapeOptions& given, const char* key, std::size_t number,
                           bool has_keyframes = false) const {
    return scene.bodies_.emplace_back(given, concat(key, '[', number, ']'), scene.domain, meshes,
                                      has_keyframes);
  }

  void build_shape(Body& body, const Box& region, Thickening thickening, Role role) const {
    // Finding the available memory takes longer than all else about a sphere or a box.
    const Index memory = body.is_mesh() ? context.available_memory() : 0;
    const Index holes = body.build_shape(region, thickening, role, memory);
    if (holes > 0) {
      context.note(concat(body.key, " is taken for a solid, with ", holes,
                          holes > 1 ? " holes" : " hole", " closed"));
    }
  }
};

Scene::Scene(const SceneOptions& given, const Data& meshes, const Context& context)
    : options(given), domain(given), gravity(domain.in_cells(given.gravity)) {
  if (given.liquid.empty() && given.inflow.empty())
    refuse_key("liquid", "has no shape; add a [[liquid]] or an [[inflow]] table");
  if (given.no_slip && given.viscosity == 0) refuse_key("no-slip", "needs a viscosity");
  const Reader reader{*this, meshes, context};
  for (const LiquidOptions& liquid : given.liquid) {
    Body& body = reader.read(liquid, "liquid", liquids_.parts.size());
    body.require_in(domain);
    reader.build_shape(body, domain.box, Thickening::none, Role::liquid);
    liquids_.parts.push_back(body.shape);
    liquid_velocities_.push_back(domain.in_cells(liquid.velocity));
  }
  liquids_.build_tree();
  for (const ObstacleOptions& obstacle : given.obstacle) add_obstacle(obstacle, reader);
  fixed.build_tree();
  for (const InflowOptions& inflow : given.inflow) add_inflow(inflow, reader);
  for (const OutflowOptions& outflow : given.outflow) add_outflow(outflow, reader);
  for (const Side side : given.open) open_side(side);
}

void Scene::add_obstacle(const ObstacleOptions& given, const Reader& reader) {
  Body& body = reader.read(given, "obstacle", obstacles.size(), !given.keyframes.empty());
  if (given.keyframes.empty()) {
    body.require_in(domain);
    reader.build_shape(body, domain.box, Thickening::fixed_orientation, Role::obstacle);
    if (given.box) extend_through_walls(body.shape.box, cells());
    fixed.parts.push_back(body.shape);
    obstacles.push_back({body, {}});
    return;
  }
  const Track track(given, body, domain, options.fps);
  body.require_in(domain, track.reach());
  reader.build_shape(body, body.bounds.grown(4),
                     track.rotates() ? Thickening::any_orientation : Thickening::fixed_orientation,
                     Role::obstacle);
  moving_by_depth_.emplace(body.shape.min_distance(), obstacles.size());
  obstacles.push_back({body, track});
}

void Scene::add_inflow(const InflowOptions& given, const Reader& reader) {
  Body& body = reader.read(given, "inflow", inflows.size());
  body.require_in(domain);
  if (!inflows.emplace_back(given, body, domain, options.fps).has_outlet(fixed.view())) {
    refuse_key(body.key,
               "would deliver nothing: liquid leaves by the side that its velocity points to, and "
               "that has no area outside the walls and obstacles",
               closed_vessel_hint());
  }
  if (options.viscosity > 0) reader.build_shape(body, domain.box, Thickening::none, Role::flow);
}

void Scene::add_outflow(const OutflowOptions& given, const Reader& reader) {
  Body& body = reader.read(given, "outflow", outflows_.size());
  body.require_in(domain);
  const Flow& flow = outflows_.emplace_back(given, body, domain, options.fps);
  outflow_volumes_.push_back(flow.area() * flow.speed);
  if (given.velocity && outflow_volumes_.back() == 0)
    refuse_key(body.key, "has no area across its velocity, within the walls");
  reader.build_shape(body, domain.box, Thickening::fixed_orientation, Role::flow);
  if ((body.shape.bounds() & within_walls(cells()).grown(-collision_margin)).is_empty())
    refuse_key(body.key, "lies within a wall; let it reach past the outermost cells");
  drain_shapes.push_back(body.shape);
}

// The layer of cells along the wall is drained, so the liquid beside it sees a free surface.
void Scene::open_side(Side side) {
  const int axis = static_cast<int>(side) / 2;
  Box layer = domain.box.grown(1);
  if (static_cast<int>(side) % 2 == 0) {
    layer.max[axis] = 2;
  } else {
    layer.min[axis] = cells()[axis] - 2;
  }
  drain_shapes.push_back({layer});
}

const char* Scene::closed_vessel_hint() const {
  if (std::ranges::none_of(obstacles, [](const Obstacle& one) { return one.body.is_mesh(); }))
    return "";
  return "; if it lies in a mesh that is a closed vessel, give that mesh `solid = false`";
}

int Scene::vertical() const {
  return std::ranges::max({1, 0, 2}, {}, [&](int axis) { return magnitude(gravity[axis]); });
}

float Scene::whitewater_speed() const {
  if (options.whitewater && options.whitewater->speed)
    return static_cast<float>(*options.whitewater->speed / options.cell_size);
  const float height = cells()[vertical()];
  return length(gravity) > 0 ? std::sqrt(length(gravity) * height / 2) : height;
}

UnionStorage<MovingObstacle> Scene::moving_obstacles(double time, double step) const {
  UnionStorage<MovingObstacle> all;
  for (const auto& [depth, number] : moving_by_depth_) {
    const auto& [body, track] = obstacles[number];
    if (track) all.parts.push_back(track->during(body.shape, time, step));
  }
  all.build_tree();
  return all;
}

double Scene::speed_after(Index frame) const {
  double speed = 0;
  // The grid sees an obstacle where it is at the start of a sub-step. An obstacle that crossed more
  // than a cell would overtake the particles in front of it, and heap them up. So it may move only
  // a fifth as far as a particle may.
  for (const auto& [body, track] : obstacles) {
    if (track) speed = greater(speed, 5 * track->speed_after(frame));
  }
  for (const Flow& inflow : inflows) {
    if (inflow.is_on_after(frame)) speed = greater<double>(speed, inflow.speed);
  }
  return speed;
}

std::vector<Drain> Scene::drains_after(Index frame) const {
  std::vector<Drain> drains;
  for (int i = 0; i < std::ssize(drain_shapes); ++i) {
    if (i >= std::ssize(outflows_)) {
      drains.push_back({i, 0});
    } else if (outflows_[i].is_on_after(frame)) {
      drains.push_back({i, outflow_volumes_[i]});
    }
  }
  return drains;
}

bool Scene::has_inflow_after(Index frame) const {
  return std::ranges::any_of(inflows, [&](const Flow& flow) { return flow.is_on_after(frame); });
}

double Scene::inflow_volume(Index frame) const {
  double volume = 0;
  for (const Flow& inflow : inflows) {
    volume += inflow.area() * inflow.speed *
              static_cast<double>((inflow.frames & Interval{0, frame}).size()) / options.fps;
  }
  return volume;
}

Channels Scene::emit_inflows(Index frame, double from, double to, Interval planes) const {
  const UnionStorage<MovingObstacle> moving = moving_obstacles(to, to - from);
  const Obstacles solid{fixed.view(), moving.view()};
  Channels particles(channels());
  for (std::uint64_t number = 1; const Flow& inflow : inflows) {
    const std::uint64_t seed = random_bits(options.seed, number++);
    if (inflow.is_on_after(frame))
      inflow.emit({from, to, gravity, seed, {within_walls(cells()), solid}, planes}, particles);
  }
  for (std::vector<float>& channel : particles) channel.resize(particles[0].size());
  return particles;
}

}  // namespace weft::flip
