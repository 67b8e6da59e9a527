// The walls, the obstacles and the drains on an executor: for the grid, and for particles.
#pragma once

#include <flip/liquid.hpp>
#include <flip/particles/collision.hpp>

namespace weft::flip {

template <Executor Ex>
class Surroundings {
 public:
  Surroundings(const Volume<Ex>& volume, const Scene& scene)
      : ex_(volume.executor()),
        volume_(volume),
        scene_(scene),
        solids_(volume.template field<Solid>()) {
    std::vector<Shape> fixed = scene.fixed_shapes;
    for (Shape& shape : fixed) shape = on_device(shape);
    fixed_ = upload(ex_, fixed);
    for (const Mover& mover : scene.movers(0, 1)) moving_shapes_.push_back(on_device(mover.shape));
    for (const Shape& shape : scene.drain_shapes) drain_shapes_.push_back(on_device(shape));
    for (const Flow& inflow : scene.inflows) inflow_shapes_.push_back(on_device(inflow.body.shape));
    if (!moving_shapes_.empty()) flux_ = volume.template field<Vec3>();
    measure({&scene.domain.box, 1});
  }

  [[nodiscard]] const Solid* solids() const { return solids_.data; }
  [[nodiscard]] const Vec3* flux() const { return flux_.data; }
  [[nodiscard]] Obstacles obstacles() const {
    return {{fixed_.data(), static_cast<int>(fixed_.size())},
            {moving_.data(), static_cast<int>(moving_.size())}};
  }

  [[nodiscard]] std::vector<Nozzle> nozzles() const {
    std::vector<Nozzle> open;
    for (std::size_t i = 0; i < inflow_shapes_.size(); ++i) {
      const Flow& inflow = scene_.inflows[i];
      if (inflow.is_on_after(times_.frame)) open.push_back({inflow_shapes_[i], inflow.velocity});
    }
    return open;
  }

  /// Puts the movers in their places for a sub-step. The grid is measured again where they were and
  /// where they are, and so is the same as if they had always been there.
  void begin(const Times& times) {
    times_ = times;
    drains_ = scene_.drains_after(times.frame);
    if (moving_shapes_.empty()) return;
    const std::vector<Mover> before = std::exchange(movers_, scene_.movers(times.now, times.after));
    for (std::size_t m = 0; m < movers_.size(); ++m) movers_[m].shape = moving_shapes_[m];
    moving_ = upload(ex_, movers_);
    std::vector<Box> changed;
    for (std::size_t m = 0; m < movers_.size(); ++m) {
      if (!before.empty() && before[m].is_as(movers_[m])) continue;
      changed.push_back(reach_of(movers_[m]));
      if (!before.empty()) changed.back().add(reach_of(before[m]));
    }
    if (!changed.empty()) measure(changed);
  }

  /// `move` takes the particles through the sub-step as if only the walls were there. Outflows that
  /// have a velocity take only from the liquid itself.
  template <class Move>
  void let_move(Particles<Ex>& particles, bool is_liquid, const Move& move) const {
    if (scene_.obstacles.empty() && drains_.empty()) return move();
    const Buffer<float> starts = particles.copy_positions();
    move();
    const Paths paths{particles.view(), starts.data(), particles.own()};
    const Box tank = within_walls(scene_.cells());
    for (Index m = 0; m < moving_.size(); ++m)
      particles.for_each_particle(kernels::MeetMover{paths, moving_.data() + m, tank});
    if (fixed_.size() > 0) {
      particles.for_each_particle(
          kernels::MeetFixed{paths, {tank, obstacles().fixed}, volume_.lattice(), solids()});
    }
    if (!movers_.empty()) particles.for_each_particle(kernels::Escape{paths, tank, obstacles()});
    for (const auto& [shape, volume] : drains_) {
      if (volume == 0) particles.remove_by(kernels::Swallow{paths, drain_shapes_[shape]});
      if (volume > 0 && is_liquid) sip(particles, shape, volume * times_.after);
    }
  }

 private:
  static Box reach_of(const Mover& mover) {
    return mover.now.to_world(mover.shape.bounds()).grown(4);
  }

  Shape on_device(Shape shape) {
    if (Ex::shares_host_memory || shape.distances == nullptr) return shape;
    const Buffer<float>& copy = distances_.emplace_back(ex_.arena(), shape.node_count());
    ex_.upload(copy.data(), shape.distances, copy.bytes());
    shape.distances = copy.data();
    return shape;
  }

  /// As far as a particle can move from this rank's planes.
  void measure(std::span<const Box> boxes) {
    const Lattice& lattice = volume_.lattice();
    const Region region = volume_.region(spans_over(boxes, lattice, volume_.no_spans()));
    const auto within = [&](Index depth, Index planes) {
      Range range = volume_.range(region, volume_.planes().grown(depth));
      range.planes = planes;
      range.cost = 8;
      return range;
    };
    ex_.for_each(within(block_planes, 1),
                 MeasureCells{lattice, obstacles(), normalised(scene_.gravity, {}), solids_.data});
    ex_.for_each(within(block_planes - 2, 1), SealGaps{lattice, solids_.data});
    ex_.for_each(within(3, 3), MeasureFaces{lattice, obstacles(), solids_.data});
    if (!movers_.empty())
      ex_.for_each(within(2, 3), MeasureFlux{lattice, obstacles().moving, flux_.data});
  }

  /// Takes so many cells of liquid, as far as the shape holds them.
  void sip(Particles<Ex>& particles, int shape, double volume) const {
    kernels::Sip kernel{particles.view(), drain_shapes_[shape], 0,
                        random_bits(times_.seed(scene_.options.seed), shape)};
    const double held = particles.reduce_packs(Sum{}, PerParticle<kernels::Sip>{kernel});
    kernel.share = static_cast<float>(volume * particles_per_cell / greater(held, 1.0));
    if (kernel.share > 0) particles.remove_by(kernel);
  }

  Ex& ex_;
  const Volume<Ex>& volume_;
  const Scene& scene_;
  Cells<Solid> solids_;
  Cells<Vec3> flux_;
  std::vector<Buffer<float>> distances_;
  std::vector<Shape> moving_shapes_, drain_shapes_, inflow_shapes_;
  Buffer<Shape> fixed_;

  // Of this sub-step.
  Times times_;
  std::vector<Mover> movers_;
  Buffer<Mover> moving_;
  std::vector<Drain> drains_;
};

}  // namespace weft::flip
