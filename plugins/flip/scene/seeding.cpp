// Seeds the initial particles.
#include <flip/scene/scene.hpp>

#include <weft/sdk/random.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

/// The largest random offset of a particle, in cells. It breaks the symmetry of the lattice, and is
/// too small to disturb still water.
constexpr float jitter = 0.025F;

Vec3 centre_of(Index x, Index y, Index z) {
  return Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)} +
         Vec3::all(0.5F);
}

}  // namespace

template <class Visitor>
void Scene::for_each_full_cell(Interval planes, const Visitor& visit) const {
  constexpr double instant = 1e-6;  // An obstacle's bounds hold all its places during the step.
  const UnionStorage<MovingObstacle> moving = moving_obstacles(0, instant);
  const Obstacles solid{fixed.view(), moving.view()};
  std::array<Interval, 3> bounds{};
  for (int a = 0; a < 3; ++a) {
    for (const Shape& shape : liquids_.parts) {
      bounds[a] =
          bounds[a] |
          Interval{static_cast<Index>(clamped(shape.bounds().min[a], 1, cells()[a])),
                   static_cast<Index>(clamped(shape.bounds().max[a] + 1, 0, cells()[a] - 1))};
    }
  }
  bounds[2] = bounds[2] & planes;
  std::vector<int> filling;
  for (Index z = bounds[2].begin; z < bounds[2].end; ++z) {
    for (Index y = bounds[1].begin; y < bounds[1].end; ++y) {
      for (Index x = bounds[0].begin; x < bounds[0].end; ++x) {
        const Vec3 centre = centre_of(x, y, z);
        filling.clear();
        liquids_.view().tree.for_each_near(centre, 0, [&](int i) {
          if (liquids_.parts[i].distance(centre) <= 0) filling.push_back(i);
        });
        if (!filling.empty() && solid.distance(centre, 1) > 0) visit(centre, filling, solid);
      }
    }
  }
}

std::vector<Index> Scene::count_cells(Interval planes) const {
  std::vector<Index> counts(liquids_.parts.size() + 1);
  for_each_full_cell(
      planes, [&](Vec3 /*centre*/, std::span<const int> liquids, const Obstacles& /*solid*/) {
        for (const int liquid : liquids) ++counts[liquid];
        ++counts.back();
      });
  return counts;
}

Index Scene::count_free_cells(Interval planes) const {
  const auto [nx, ny, nz] = options.resolution;
  const Interval inner = planes & Interval{1, nz - 1};
  const Union<Shape> solid = fixed.view();
  Index count = 0;
  for (Index z = inner.begin; z < inner.end; ++z) {
    for (Index y = 1; y < ny - 1; ++y) {
      for (Index x = 1; x < nx - 1; ++x) count += solid.distance(centre_of(x, y, z), 1) > 0 ? 1 : 0;
    }
  }
  return count;
}

Channels Scene::seed(Interval planes) const {
  Channels particles(channels());
  const Index nx = options.resolution[0];
  const Index ny = options.resolution[1];
  const std::uint64_t key = random_bits(options.seed, 0);
  for_each_full_cell(
      planes, [&](Vec3 centre, std::span<const int> liquids, const Obstacles& solid) {
        const Vec3 velocity = liquid_velocities_[std::ranges::max(liquids)];
        const Index cell = (static_cast<Index>(centre.z) * ny + static_cast<Index>(centre.y)) * nx +
                           static_cast<Index>(centre.x);
        for (int corner = 0; corner < particles_per_cell; ++corner) {
          Vec3 point = centre;
          for (int a = 0; a < 3; ++a) {
            const float random = random_unit(key, (cell * particles_per_cell + corner) * 3 + a);
            point[a] += ((corner >> a & 1) != 0 ? 0.25F : -0.25F) + jitter * (2 * random - 1);
          }
          if (solid.distance(point, collision_margin) < collision_margin)
            point = FreeSpace<Obstacles>{within_walls(cells()), solid}.nearest_free(point, centre);
          // The particle must stay in its plane of cells, and so on its rank.
          if (std::floor(point.z) != std::floor(centre.z)) point = centre;
          for (int a = 0; a < 3; ++a) {
            particles[a].push_back(point[a]);
            particles[3 + a].push_back(velocity[a]);
          }
        }
      });
  for (std::vector<float>& channel : particles) channel.resize(particles[0].size());
  return particles;
}

}  // namespace weft::flip
