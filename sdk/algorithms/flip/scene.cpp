#include <algorithms/flip/scene.hpp>

#include <weft/sdk/random.hpp>

#include <algorithm>

namespace weft::flip {
namespace {

/// In cells. It breaks the symmetry of the lattice, and is too small to ruffle still water.
constexpr float jitter = 0.025F;

/// Far outside any grid, and still exact enough in a float.
constexpr double farthest = 1e6;

}  // namespace

Scene::Scene(const SceneOptions& given) : options(given), gravity(in_cells(given.gravity)) {
  if (given.liquid.empty())
    throw InputError("the key 'liquid' has no shape; add a [[liquid]] table");
  for (const LiquidOptions& liquid : given.liquid) {
    liquids_.push_back(
        {shape_of(liquid, concat("liquid[", liquids_.size(), ']')), in_cells(liquid.velocity)});
  }
  for (const ShapeOptions& obstacle : given.obstacle) {
    Shape& shape =
        obstacles.emplace_back(shape_of(obstacle, concat("obstacle[", obstacles.size(), ']')));
    // A side that touches a wall is no way out for a particle.
    for (int a = 0; a < 3 && obstacle.box; ++a) {
      if (shape.least[a] <= 1 + 2 * Room::margin) shape.least[a] = -cells()[a];
      if (shape.most[a] >= cells()[a] - 1 - 2 * Room::margin) shape.most[a] = 2 * cells()[a];
    }
  }
}

Vec3 Scene::cells() const {
  const auto [x, y, z] = options.resolution;
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
}

int Scene::vertical() const {
  return std::ranges::max({1, 0, 2}, {}, [&](int axis) { return magnitude(gravity[axis]); });
}

Vec3 Scene::in_cells(const Triple& lengths) const {
  Vec3 scaled;
  for (int a = 0; a < 3; ++a)
    scaled[a] = static_cast<float>(std::clamp(lengths[a] / options.cell_size, -1e30, 1e30));
  return scaled;
}

Shape Scene::shape_of(const ShapeOptions& given, const std::string& key) const {
  const auto refuse = [&](const char* part, const auto&... cause) {
    throw InputError(concat("the key '", key, part, "' ", cause...));
  };
  if (given.sphere.has_value() == given.box.has_value())
    refuse("", "needs either a sphere or a box");
  Shape shape;
  if (given.sphere) {
    const double radius = given.sphere->radius / options.cell_size;
    if (radius <= 0 || radius > farthest)
      refuse(".sphere.radius", "must be more than 0, and at most ", farthest * options.cell_size);
    shape = {in_cells(given.sphere->center), in_cells(given.sphere->center),
             static_cast<float>(radius)};
  } else if (given.box) {
    for (int a = 0; a < 3; ++a) {
      if (given.box->max[a] <= given.box->min[a])
        refuse(".box.max", "must be more than min along ", "xyz"[a]);
    }
    shape = {in_cells(given.box->min), in_cells(given.box->max)};
  }
  const Vec3 middle = (shape.least + shape.most) * 0.5F;
  if (shape.distance(clamped(middle, {}, cells())) >= 0) {
    const Vec3 far = cells() * static_cast<float>(options.cell_size);
    refuse("", "lies wholly outside the domain, which runs from 0, 0, 0 to ", far.x, ", ", far.y,
           ", ", far.z);
  }
  return shape;
}

template <class Visitor>
void Scene::for_each_full_cell(Interval planes, const Visitor& visit) const {
  std::array<Interval, 3> bounds{};
  for (int a = 0; a < 3; ++a) {
    for (const auto& [shape, velocity] : liquids_) {
      bounds[a] =
          bounds[a] |
          Interval{
              static_cast<Index>(clamped(shape.least[a] - shape.radius, 1, cells()[a])),
              static_cast<Index>(clamped(shape.most[a] + shape.radius + 1, 0, cells()[a] - 1))};
    }
  }
  bounds[2] = bounds[2] & planes;
  for (Index z = bounds[2].begin; z < bounds[2].end; ++z) {
    for (Index y = bounds[1].begin; y < bounds[1].end; ++y) {
      for (Index x = bounds[0].begin; x < bounds[0].end; ++x) {
        const Vec3 centre =
            Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)} +
            Vec3::all(0.5F);
        for (Index i = 0; i < std::ssize(liquids_); ++i) {
          if (liquids_[i].shape.distance(centre) > 0 || room().obstacles.distance(centre) <= 0)
            continue;
          const auto holds = [&](const Source& later) { return later.shape.distance(centre) <= 0; };
          visit(centre, i, std::none_of(liquids_.begin() + i + 1, liquids_.end(), holds));
        }
      }
    }
  }
}

std::vector<Index> Scene::count_cells(Interval planes) const {
  std::vector<Index> counts(liquids_.size() + 1);
  for_each_full_cell(planes, [&](Vec3 /*centre*/, Index shape, bool is_last) {
    ++counts[shape];
    counts.back() += is_last ? 1 : 0;
  });
  return counts;
}

std::vector<std::vector<float>> Scene::seed(Interval planes) const {
  std::vector<std::vector<float>> particles(channels());
  const Index nx = options.resolution[0];
  const Index ny = options.resolution[1];
  const std::uint64_t key = random_bits(options.seed, 0);
  for_each_full_cell(planes, [&](Vec3 centre, Index shape, bool is_last) {
    const Index cell = (static_cast<Index>(centre.z) * ny + static_cast<Index>(centre.y)) * nx +
                       static_cast<Index>(centre.x);
    for (int corner = 0; corner < particles_per_cell && is_last; ++corner) {
      Vec3 point = centre;
      for (int a = 0; a < 3; ++a) {
        const float random = random_unit(key, (cell * particles_per_cell + corner) * 3 + a);
        point[a] += ((corner >> a & 1) != 0 ? 0.25F : -0.25F) + jitter * (2 * random - 1);
      }
      // It stays in its cell, and so on its rank.
      point = room().admit(point, centre);
      if (std::floor(point.z) != std::floor(centre.z)) point = centre;
      for (int a = 0; a < 3; ++a) {
        particles[a].push_back(point[a]);
        particles[3 + a].push_back(liquids_[shape].velocity[a]);
      }
    }
  });
  for (std::vector<float>& channel : particles) channel.resize(particles[0].size());
  return particles;
}

}  // namespace weft::flip
