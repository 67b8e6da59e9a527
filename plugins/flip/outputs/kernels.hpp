// The outputs' part of Kernels.
#pragma once

#include <flip/outputs/arrays.hpp>
#include <flip/particles/particles.hpp>

namespace weft::flip {

/// Sums over all ranks, in cells and seconds, for particles of unit mass.
struct Totals {
  double volume, energy;
};

/// Sums over all ranks, in cells.
struct Compression {
  double lost_volume;   ///< Where the particles are denser than at rest.
  double surface_area;  ///< The open faces between the liquid and the air.
};

/// `elapsed` is StepTimes::elapsed_fraction(). The arrays are returned in host memory.
class OutputKernels {
 public:
  virtual ~OutputKernels() = default;

  virtual Totals totals(const Fields& fields, const Particles& particles, float elapsed,
                        Vec3 gravity) = 0;
  virtual Compression compression(const Fields& fields, const Region& liquid) = 0;

  virtual DeviceTensor export_particles(const Fields& fields, const Particles& particles,
                                        float elapsed, float cell_size) = 0;

  /// scale (p + earlier) density in the liquid, and 0 elsewhere. `earlier` may be null.
  virtual DeviceTensor export_pressure(const Fields& fields, const float* p, const float* earlier,
                                       float scale, float density) = 0;
};

}  // namespace weft::flip
