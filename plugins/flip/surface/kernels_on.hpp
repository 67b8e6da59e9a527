// Launches the surface's kernels on an executor.
#pragma once

#include <flip/grid/launch.hpp>
#include <flip/surface/grids.hpp>
#include <flip/surface/kernels.hpp>
#include <flip/surface/marching_cubes.hpp>

namespace weft::flip {

template <Executor Ex>
class SurfaceKernelsOn : public virtual SurfaceKernels {
 public:
  SurfaceKernelsOn(Ex& ex, const Context& context) : ex_(ex), context_(context) {}

  Spans build_level_set(const Fields& fields, int vertical) override {
    const GridSlab& slab = fields.slab;
    const kernels::BuildLevelSet kernel{liquid_fraction(fields, vertical), fields.level_set()};
    Spans liquid;
    if constexpr (Ex::shares_host_memory) {
      liquid = find_spans(ex_, slab, fields.near, kernel);
    } else {  // Tighter spans would cost a wait.
      for_each_cell(ex_, slab, fields.near, kernel);
      liquid = fields.near.spans;
    }
    slab.exchange(fields.surface, 2);
    return liquid;
  }

  Mesh march_cubes(const Fields& fields, const Isosurface& surface,
                   const MeshScratch& scratch) override {
    const GridSlab& slab = fields.slab;
    compute_mesh_field(fields, surface, scratch.values);
    if (slab.planes().empty()) return {};

    ex_.upload(scratch.cases.data(), cube_cases().data(), scratch.cases.bytes());
    const Interval lines = slab.lines_of(scratch.planes);
    const kernels::Cubes cubes{slab.lattice(),
                               scratch.values.data,
                               surface.level,
                               scratch.cases.data(),
                               scratch.offsets.data,
                               lines.begin,
                               scratch.line_vertices.data(),
                               scratch.line_triangles.data()};
    const Range corners = slab.range(fields.around, scratch.planes);
    ex_.for_each(Range{.x = {0, 1}, .y = corners.y, .cost = 256},
                 kernels::CountInLine{cubes, fields.around.uploaded.data()});
    ex_.exclusive_scan(cubes.line_vertices, scratch.line_vertices.size());
    ex_.exclusive_scan(cubes.line_triangles, scratch.line_triangles.size());

    // The host needs the totals to allocate the outputs.
    const Index own_lines = slab.lines_of(slab.planes()).size();
    const DeviceTensor vertices = allocate_array(
        ex_, context_, vertex_array(download_value(ex_, cubes.line_vertices + lines.size())));
    const DeviceTensor triangles = allocate_array(
        ex_, context_, triangle_array(download_value(ex_, cubes.line_triangles + own_lines)));
    ex_.for_each(corners, kernels::EmitVertices{cubes, velocity(fields, surface), surface.cell_size,
                                                rows_of<Vertex>(vertices)});
    for_each_cell(ex_, slab, fields.around,
                  kernels::EmitTriangles{cubes, rows_of<std::uint32_t>(triangles)}, 4);
    return {to_host(ex_, context_, vertices), to_host(ex_, context_, triangles),
            download_value(ex_, cubes.line_vertices + own_lines)};
  }

  Grids sample_grids(const Fields& fields, const Isosurface& surface,
                     GridsScratch& scratch) override {
    const GridSlab& slab = fields.slab;
    const Lattice& lattice = slab.lattice();
    compute_mesh_field(fields, surface, scratch.values);
    slab.assign(scratch.band, dilated(dilated(fields.around.spans, lattice), lattice));
    kernels::Redistance sweep{lattice, scratch.values.data, surface.level,
                              scratch.distances[0].data, scratch.distances[1].data};
    for (int turn = 1; turn <= 6; ++turn) {
      for_each_cell(ex_, slab, scratch.band, sweep, 4);
      slab.exchange(scratch.distances[turn % 2]);
      sweep.from = std::exchange(sweep.to, scratch.distances[1 - turn % 2].data);
    }

    const Interval planes = slab.planes_in_grid();
    const DeviceTensor distances = allocate_array(ex_, context_, scalar_grid_array(slab));
    const DeviceTensor velocities = allocate_array(ex_, context_, vector_grid_array(slab));
    ex_.for_each(
        {{0, lattice.cells[0]}, planes, lattice.cells[1]},
        kernels::ExportGrids{sweep, velocity(fields, surface), surface.cell_size, planes.begin,
                             rows_of<float>(distances), rows_of<Vec3>(velocities)});
    return {to_host(ex_, context_, distances), to_host(ex_, context_, velocities)};
  }

 private:
  static kernels::LiquidFraction liquid_fraction(const Fields& fields, int vertical) {
    return {fields.lattice(), fields.density.data, fields.solids.data, vertical};
  }

  static GridVelocity velocity(const Fields& fields, const Isosurface& surface) {
    return {{fields.lattice(), fields.faces()}, surface.remaining};
  }

  void compute_mesh_field(const Fields& fields, const Isosurface& surface,
                          const Cells<float>& values) {
    const kernels::MeshField kernel{liquid_fraction(fields, surface.vertical), surface.obstacles,
                                    surface.level, values.data};
    for_each_cell(ex_, fields.slab, fields.near, kernel, 10);
    fields.slab.exchange(values, 3);
  }

  Ex& ex_;
  const Context& context_;
};

}  // namespace weft::flip
