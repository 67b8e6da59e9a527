// The particles' part of Kernels.
#pragma once

#include <flip/particles/particles.hpp>
#include <flip/scene/shape.hpp>

namespace weft::flip {

struct Advection {
  float dt;
  float blend;  ///< 1 is FLIP, and 0 is PIC.
  bool is_tricubic;
};

class ParticleKernels {
 public:
  virtual ~ParticleKernels() = default;

  /// Fills `keys` by a stable sort. Removed particles come last.
  virtual void sort_by_cell(const GridSlab& slab, const ParticleView& particles,
                            const SortKeys& keys) = 0;
  /// to[i] = from[order[i]]
  virtual void permute(const float* from, const std::uint32_t* order, float* to, Index count) = 0;
  /// Sets the runs and the spans in `fields`, which are zero, from the particles' sorted cells.
  virtual void mark_runs(const Fields& fields, const std::uint32_t* cells, Index count) = 0;
  /// The number of sorted particles before each of the three planes at either end of a slab.
  virtual std::vector<double> count_before_planes(const float* z, Index count, Interval slab) = 0;

  /// Sets the density and the velocity, which are zero.
  virtual void particles_to_grid(const Fields& fields, const Particles& particles) = 0;
  /// Updates the particles' velocities from the grid, and moves them. It ignores obstacles.
  virtual void advect(const Fields& fields, const Particles& particles,
                      const Advection& advection) = 0;
  /// The largest speed on any rank; infinite if one is a NaN.
  virtual double max_speed(const Particles& particles) = 0;

  virtual void collide(const Fields& fields, const Particles& particles,
                       const StartPositions& starts, const Obstacles& obstacles) = 0;

  // These two return the number of particles that they have removed on this rank.

  virtual Index drain_on_contact(const Particles& particles, const StartPositions& starts,
                                 const Shape& shape) = 0;
  /// Removes about `cells` cells of liquid, or all that the shape holds if that is less.
  virtual Index drain_volume(const Particles& particles, const Shape& shape, double cells,
                             std::uint64_t seed) = 0;
};

}  // namespace weft::flip
