// The fields that only a viscous liquid needs. viscosity.hpp has the equations.
#pragma once

#include <flip/grid/slab.hpp>
#include <flip/pressure/solve_record.hpp>

namespace weft::flip {

struct ViscosityFields {
  /// A field for each of a cell's three lower faces.
  using FaceFields = std::array<Cells<float>, 3>;

  ViscosityFields(FieldAllocator& allocator, const GridSlab& slab)
      : region(allocator.region(slab)),
        normal_weights(allocator.field<float>(slab)),
        record(allocator.arena()),
        first_pressure(allocator.field<float>(slab)) {
    for (FaceFields* fields :
         {&masses, &shear_weights, &change, &residual, &direction, &product, &inverse_diagonal}) {
      for (Cells<float>& field : *fields) field = allocator.field<float>(slab);
    }
  }

  Region region;  ///< Covers the wet faces.

  // The matrix.
  FaceFields masses, shear_weights;
  Cells<float> normal_weights;

  // The vectors of conjugate gradients, and its preconditioner.
  FaceFields change, residual, direction, product, inverse_diagonal;
  SolveRecord record;

  Cells<float> first_pressure;  ///< The result of the first of a sub-step's two projections.
};

}  // namespace weft::flip
