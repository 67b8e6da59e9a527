// Launches the grid's kernels on an executor.
#pragma once

#include <flip/grid/extrapolation.hpp>
#include <flip/grid/kernels.hpp>
#include <flip/grid/launch.hpp>
#include <flip/grid/voxelisation.hpp>

namespace weft::flip {

template <Executor Ex>
class GridKernelsOn : public virtual GridKernels {
 public:
  explicit GridKernelsOn(Ex& ex) : ex_(ex) {}

  void clear_fields(const Fields& fields) override {
    const auto& [u, v, w] = fields.velocity;
    clear_cells(ex_, fields.slab, fields.around, u, v, w);
    clear_cells(ex_, fields.slab, fields.near, fields.density, fields.surface);
  }

  // Each rank computes its own halo, as far as a particle can move from its planes.
  void voxelise_solids(const Fields& fields, const Obstacles& obstacles, Vec3 down) override {
    const auto cells = [&](Index halo, Index axes) {
      Range range = fields.slab.range(fields.voxelised, fields.slab.planes().grown(halo), 8);
      range.planes = axes;
      return range;
    };
    const Lattice& lattice = fields.lattice();
    Solid* const solids = fields.solids.data;
    ex_.for_each(cells(block_planes, 1), kernels::VoxeliseCells{lattice, obstacles, down, solids});
    ex_.for_each(cells(block_planes - 2, 1), kernels::SealGaps{lattice, solids});
    ex_.for_each(cells(3, 3), kernels::VoxeliseFaces{lattice, obstacles, solids});
    if (obstacles.moving.tree.count > 0) {
      ex_.for_each(cells(2, 3),
                   kernels::ObstacleFlux{lattice, obstacles.moving, fields.solid_flux.data});
    }
  }

  Spans find_overhangs(const Fields& fields) override {
    return find_spans(ex_, fields.slab, fields.voxelised,
                      kernels::FindOverhang{fields.lattice(), fields.solids.data});
  }

  void extrapolate_into_air(const Fields& fields, Vec3 gravity_kick) override {
    const kernels::Extrapolate<false> kernel{fields.geometry(), fields.faces(), gravity_kick, true};
    for_each_cell(ex_, fields.slab, fields.around, kernel, 4);
  }

  void extrapolate_into_solids(const Fields& fields, Vec3 gravity_kick, bool slips) override {
    const kernels::Extrapolate<true> kernel{fields.geometry(), fields.faces(), gravity_kick, slips};
    for_each_cell(ex_, fields.slab, fields.around, kernel, 4);
  }

 private:
  Ex& ex_;
};

}  // namespace weft::flip
