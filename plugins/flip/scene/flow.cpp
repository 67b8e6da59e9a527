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

Box seen_in(const Pose& axes, const Box& box) {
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
      shadow_(seen_in(axes_, body.bounds) & seen_in(axes_, domain.box)) {
  if (given.velocity && speed == 0)
    refuse_key(body.key + ".velocity", "must not be 0, or nothing would flow");
  if (given.frames) frames = {(*given.frames)[0], (*given.frames)[1]};
  if (frames.empty()) refuse_key(body.key + ".frames", "must end later than it starts");
}

template <class Visitor>
void Flow::for_each_ray(std::array<float, 2> spacing, std::array<double, 2> shift,
                        const Visitor& visit) const {
  const auto at = [&](int a, Index i) {
    return shadow_.least[a] + spacing[a] * static_cast<float>(static_cast<double>(i) + shift[a]);
  };
  for (Index j = 0; at(1, j) < shadow_.most.y; ++j) {
    for (Index i = 0; at(0, i) < shadow_.most.x; ++i) {
      const Ray line{axes_.to_world(Vec3{at(0, i), at(1, j), 0}), axes_.z};
      std::optional<Ray> ray = line.within(inside_);
      const std::optional<float> exit = ray ? body.exit_of(line) : std::nullopt;
      if (!ray || !exit) continue;
      ray->near = greater(ray->near, *exit);
      visit(*ray);
    }
  }
}

double Flow::area(const Union<Shape>* obstacles) const {
  constexpr float rays = 128;
  const std::array spacing{shadow_.size().x / rays, shadow_.size().y / rays};
  if (speed == 0 || lesser(spacing[0], spacing[1]) < 1e-5F) return 0;
  double count = 0;
  for_each_ray(spacing, {0.5, 0.5}, [&](const Ray& ray) {
    if (obstacles == nullptr ||
        (ray.near + margin < ray.far && obstacles->distance(ray.at(ray.near + margin)) > 0)) {
      ++count;
    }
  });
  return count * spacing[0] * spacing[1];
}

void Flow::emit(const Passage& passage, Channels& particles) const {
  constexpr float spacing = 0.5F;
  const auto layers_by = [&](double time) {
    return (time - static_cast<double>(frames.begin) / fps_) * speed / spacing;
  };
  const double from = layers_by(passage.from);
  const double to = layers_by(passage.to);
  const bool trickles = speed < spacing * fps_;  // Whole layers would come in bursts.
  for (auto layer = static_cast<Index>(from); static_cast<double>(layer) < to; ++layer) {
    // Roberts's sequence, from the plastic number.
    const auto count = static_cast<double>(layer);
    const std::array shift{std::fmod(0.5 + count * 0.7548776662466927, 1),
                           std::fmod(0.5 + count * 0.5698402909980532, 1)};
    double phase = random_unit(passage.seed, layer);
    for_each_ray({spacing, spacing}, shift, [&](const Ray& ray) {
      phase = std::fmod(phase + std::numbers::phi, 1);
      const double due = count + (trickles ? phase : 0.5);
      const Vec3 start = passage.room.box.nearest(ray.at(ray.near + margin));
      if (due < from || due >= to || ray.near + margin >= ray.far ||
          passage.room.solid.distance(start) <= 0) {
        return;
      }
      // It has been falling since then, and like all particles has its velocity from mid-step.
      const auto age = static_cast<float>((to - due) * spacing / speed);
      const auto half_step = static_cast<float>(passage.to - passage.from) / 2;
      const Vec3 point = passage.room.slide(start, (velocity + passage.gravity * (age / 2)) * age);
      if (!passage.planes.contains(static_cast<Index>(point.z))) return;
      for (int a = 0; a < 3; ++a) {
        particles[a].push_back(point[a]);
        particles[3 + a].push_back(velocity[a] + passage.gravity[a] * (age - half_step));
      }
    });
  }
}

}  // namespace weft::flip
