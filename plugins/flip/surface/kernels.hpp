// The surface's part of Kernels.
#pragma once

#include <flip/grid/fields.hpp>
#include <flip/outputs/arrays.hpp>
#include <flip/scene/shape.hpp>
#include <flip/surface/scratch.hpp>

namespace weft::flip {

/// The surface that a frame's mesh and volume grids show.
struct Isosurface {
  float level;  ///< The liquid fraction at which it lies.
  Obstacles obstacles;
  int vertical;     ///< The axis that gravity is nearest to.
  float cell_size;  ///< In the user's units.
  float remaining;  ///< The fraction of this sub-step's change of velocity that is still to come.
};

class SurfaceKernels {
 public:
  virtual ~SurfaceKernels() = default;

  /// Computes the level set from the density. Returns spans that cover the liquid cells of all
  /// ranks.
  virtual Spans build_level_set(const Fields& fields, int vertical) = 0;

  // The scratch buffers must be zero.

  virtual Mesh march_cubes(const Fields& fields, const Isosurface& surface,
                           const MeshScratch& scratch) = 0;
  virtual Grids sample_grids(const Fields& fields, const Isosurface& surface,
                             GridsScratch& scratch) = 0;
};

}  // namespace weft::flip
