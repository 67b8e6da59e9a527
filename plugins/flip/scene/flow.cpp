#include <flip/scene/flow.hpp>

#include <weft/sdk/random.hpp>

#include <limits>
#include <numbers>

namespace weft::flip {
namespace {

Pose axes_along(Vec3 velocity) {
  const Vec3 z = normalised(velocity, Vec3::unit(2));
  const Vec3 x = normalised(cross(Vec3::unit(magnitude(z.y) < 0.9F ? 1 : 0), z), {});
  return {x, cross(z, x), z, {}};
}

Box bounds_in(const Pose& axes, const Box& box) {
  Box seen;
  for (int c = 0; c < 8; ++c) seen.add(axes.to_local(box.corner(c)));
  return seen;
}

}  // namespace

Flow::Flow(const FlowOptions& given, const Body& through, const Domain& domain, double fps)
    : body(through),
      frames{0, std::numeric_limits<Index>::max()},
      velocity(domain.in_cells(given.velocity.value_or(Triple{}))),
      speed(length(velocity)),
      fps_(fps),
      inside_(domain.box.grown(-1)),
      axes_(axes_along(velocity)),
      extent_(bounds_in(axes_, body.bounds) & bounds_in(axes_, domain.box)),
      area_(measure_area()) {
  if (given.velocity && speed == 0)
    refuse_key(body.key + ".velocity", "must not be 0, or nothing would flow");
  if (given.frames) frames = {(*given.frames)[0], (*given.frames)[1]};
  if (frames.empty()) refuse_key(body.key + ".frames", "must end later than it starts");
}

template <class Visitor>
void Flow::for_each_ray(std::array<float, 2> spacing, std::array<double, 2> shift,
                        const Visitor& visit) const {
  const auto at = [&](int a, Index i) {
    return extent_.min[a] + spacing[a] * static_cast<float>(static_cast<double>(i) + shift[a]);
  };
  for (Index j = 0; at(1, j) < extent_.max.y; ++j) {
    for (Index i = 0; at(0, i) < extent_.max.x; ++i) {
      const Ray line{axes_.to_world(Vec3{at(0, i), at(1, j), 0}), axes_.z};
      std::optional<Ray> ray = line.within(inside_);
      const std::optional<float> exit = ray ? body.exit_of(line) : std::nullopt;
      if (!ray || !exit) continue;
      ray->near = greater(ray->near, *exit);
      visit(*ray);
    }
  }
}

std::array<float, 2> Flow::fine_spacing() const {
  constexpr float rays = 128;
  return {extent_.size().x / rays, extent_.size().y / rays};
}

double Flow::measure_area() const {
  const std::array spacing = fine_spacing();
  if (speed == 0 || lesser(spacing[0], spacing[1]) < 1e-5F) return 0;
  double count = 0;
  for_each_ray(spacing, {0.5, 0.5}, [&](const Ray& /*ray*/) { ++count; });
  return count * spacing[0] * spacing[1];
}

bool Flow::has_outlet(const Union<Shape>& obstacles) const {
  if (area_ == 0) return false;
  bool is_open = false;
  for_each_ray(fine_spacing(), {0.5, 0.5}, [&](const Ray& ray) {
    const float start = ray.near + collision_margin;
    is_open = is_open || (start < ray.far && obstacles.distance(ray.at(start), 1) > 0);
  });
  return is_open;
}

void Flow::emit(const EmissionStep& step, Channels& particles) const {
  constexpr float spacing = 0.5F;
  const auto layers_by = [&](double time) {
    return (time - static_cast<double>(frames.begin) / fps_) * speed / spacing;
  };
  const double from = layers_by(step.from);
  const double to = layers_by(step.to);
  const bool trickles = speed < spacing * fps_;  // Whole layers would come out in bursts.
  for (auto layer = static_cast<Index>(from); static_cast<double>(layer) < to; ++layer) {
    // Roberts's low-discrepancy sequence R2.
    const auto count = static_cast<double>(layer);
    const std::array shift{std::fmod(0.5 + count * 0.7548776662466927, 1),
                           std::fmod(0.5 + count * 0.5698402909980532, 1)};
    double phase = random_unit(step.seed, layer);
    for_each_ray({spacing, spacing}, shift, [&](const Ray& ray) {
      phase = std::fmod(phase + std::numbers::phi, 1);
      const double due = count + (trickles ? phase : 0.5);
      const Vec3 start = step.space.box.nearest(ray.at(ray.near + collision_margin));
      if (due < from || due >= to || ray.near + collision_margin >= ray.far ||
          step.space.solid.distance(start, 1) <= 0) {
        return;
      }
      // The particle has been falling since it was due. Like all particles, it has the velocity of
      // the middle of the sub-step.
      const auto age = static_cast<float>((to - due) * spacing / speed);
      const auto half_step = static_cast<float>(step.to - step.from) / 2;
      const Vec3 point = step.space.slide(start, (velocity + step.gravity * (age / 2)) * age);
      if (!step.planes.contains(static_cast<Index>(point.z))) return;
      for (int a = 0; a < 3; ++a) {
        particles[a].push_back(point[a]);
        particles[3 + a].push_back(velocity[a] + step.gravity[a] * (age - half_step));
      }
    });
  }
}

}  // namespace weft::flip
