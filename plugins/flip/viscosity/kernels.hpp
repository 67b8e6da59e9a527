// Viscosity's part of Kernels.
#pragma once

#include <flip/grid/fields.hpp>
#include <flip/scene/shape.hpp>
#include <flip/viscosity/fields.hpp>
#include <numerics/linear/conjugate_gradient.hpp>

namespace weft::flip {

/// `diffusion` is viscosity x kick / cell-size^2.
class ViscosityKernels {
 public:
  virtual ~ViscosityKernels() = default;

  /// Diffuses the velocity of the wet faces. The solve ends when the velocity is right to
  /// `tolerance`, or to a hundredth of the change if that is smaller.
  virtual linear::CgState solve_viscosity(const Fields& fields, ViscosityFields& viscosity,
                                          const std::vector<ActiveInflow>& inflows, float diffusion,
                                          bool slips, double tolerance) = 0;

  /// Slows the films on solids that are too thin to take part in the solve.
  virtual void drag_films(const Fields& fields, float diffusion) = 0;
};

}  // namespace weft::flip
