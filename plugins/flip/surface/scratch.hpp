// The temporary buffers for a frame's mesh and volume grids. The constructors only allocate.
#pragma once

#include <flip/grid/slab.hpp>
#include <flip/surface/cube_table.hpp>

namespace weft::flip {

/// Where a corner's vertices and its cube's triangles start, among those of its line.
struct OffsetsInLine {
  std::uint16_t vertex, triangle;
};

struct MeshScratch {
  MeshScratch(FieldAllocator& allocator, const GridSlab& slab)
      : planes{slab.planes().begin, slab.planes().end + 1},
        values(allocator.field<float>(slab)),
        offsets(allocator.field<OffsetsInLine>(slab)),
        line_vertices(allocator.array<Index>(slab.lines_of(planes).size() + 1)),
        line_triangles(allocator.array<Index>(line_vertices.size())),
        cases(allocator.arena(), std::ssize(cube_cases())) {}

  /// This rank's planes and one more: its last cubes use the vertices of the next rank's first
  /// plane, which both ranks number alike.
  Interval planes;
  Cells<float> values;  ///< The field whose isosurface is the mesh.
  Cells<OffsetsInLine> offsets;
  Buffer<Index> line_vertices, line_triangles;  ///< Each line's count, and then its offset.
  Buffer<CubeCase> cases;
};

struct GridsScratch {
  GridsScratch(FieldAllocator& allocator, const GridSlab& slab)
      : values(allocator.field<float>(slab)),
        distances{allocator.field<float>(slab), allocator.field<float>(slab)},
        band(allocator.region(slab)) {}

  Cells<float> values;                    ///< As in MeshScratch.
  std::array<Cells<float>, 2> distances;  ///< Each sweep reads one and writes the other.
  Region band;
};

}  // namespace weft::flip
