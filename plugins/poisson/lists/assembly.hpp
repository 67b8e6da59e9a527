// Builds the links and the operators of all levels.
#pragma once

#include <poisson/lists/nodes.hpp>
#include <poisson/multigrid/galerkin.hpp>

namespace weft::poisson {

namespace kernels {

/// Tests the four cells round the nodes of one row.
struct CellCursor {
  RowCursor above, below;

  WEFT_KERNEL CellCursor(const PixelSetView& cells, Index y)
      : above(cells.cursor(y - 1)), below(cells.cursor(y)) {}

  /// As Leaves::corners.
  WEFT_KERNEL std::uint8_t operator()(Index x) {
    const auto pair = [&](RowCursor& row) {
      const int left = int{row.contains(x - 1)};
      return left | int{row.contains(x)} << 1;
    };
    return static_cast<std::uint8_t>(pair(above) | pair(below) << 2);
  }
};

/// Finds the parents of the nodes of one row.
struct ParentCursor {
  NodeCursor above, below;

  WEFT_KERNEL ParentCursor(const PixelSetView& coarser, Index first, Index y)
      : above(coarser, first, y >> 1), below(coarser, first, (y + 1) >> 1) {}

  WEFT_KERNEL Parents operator()(Index x) {
    return {above(x >> 1), above((x + 1) >> 1), below(x >> 1), below((x + 1) >> 1)};
  }
};

/// Finds the 3x3 nodes round a place in one row.
struct BlockCursor {
  NodeCursor above, beside, below;

  WEFT_KERNEL BlockCursor(const PixelSetView& nodes, Index first, Index y)
      : above(nodes, first, y - 1), beside(nodes, first, y), below(nodes, first, y + 1) {}

  WEFT_KERNEL Node operator()(Index x, int dy) {
    return dy == 0 ? beside(x) : (dy < 0 ? above(x) : below(x));
  }
};

/// The five-point operator on level 0. An edge along the interface has half of its weight here, and
/// the other half in the coarser leaf.
struct LinkPixels {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  LevelView own, coarser;
  PixelSetView pixels;
  bool has_free_boundary;
  float screening;
  NodeArray<Row<4>> rows;
  NodeArray<Leaves> leaves;
  NodeArray<Parents> parents;

  WEFT_KERNEL void operator()(Index lane, Index y, Index /*plane*/) const {
    BlockCursor find_node(own.nodes, own.first, y);
    BlockCursor find_pixel(pixels, 1, y);
    CellCursor find_coarser(own.within_coarser, y);
    ParentCursor find_parents(coarser.nodes, coarser.first, y);
    own.nodes.for_each_in_row(lane, y, [&](Index x, Index number) {
      const Index node = own.first + number;
      Leaves cells{static_cast<std::uint8_t>(Leaves::all_four & ~find_coarser(x)), 0, 0};
      Row<4> row;
      float coupled = 0;
      for_3x3([&](int dx, int dy) {
        const int slot = Row<4>::slot(dx, dy);
        if (slot < 0) return;
        row.neighbours[slot] = find_node(x + dx, dy);
        row.couplings[slot] = row.neighbours[slot] != 0 ? -cells.conductance(dx, dy) : 0;
        coupled -= row.couplings[slot];
        if (has_free_boundary && find_pixel(x + dx, dy) == 0) ++cells.free_sides;
      });
      row.diagonal =
          static_cast<float>(cells.count(0, 0) - cells.free_sides) + screening * cells.area();
      row.weight = cells.corners == Leaves::all_four
                       ? jacobi_weight(row.diagonal, row.diagonal + coupled)
                       : 0;
      rows[node] = row;
      leaves[node] = cells;
      if (coarser.nodes.size > 0) parents[node] = find_parents(x);
    });
  }
};

/// All of a coarse level but its couplings. The weight is set to 1, or to 0 on the interface.
struct LinkCoarseNodes {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  LevelView finer, own, coarser;
  NodeArray<Row<8>> rows;
  NodeArray<Leaves> leaves;
  NodeArray<Parents> parents;
  NodeArray<Children> children;

  WEFT_KERNEL void operator()(Index lane, Index y, Index /*plane*/) const {
    BlockCursor find_node(own.nodes, own.first, y);
    BlockCursor find_child(finer.nodes, finer.first, 2 * y);
    CellCursor find_leaves(own.leaves, y);
    CellCursor find_coarser(own.within_coarser, y);
    ParentCursor find_parents(coarser.nodes, coarser.first, y);
    own.nodes.for_each_in_row(lane, y, [&](Index x, Index number) {
      const Index node = own.first + number;
      for_3x3([&](int dx, int dy) {
        const int slot = Row<8>::slot(dx, dy);
        if (slot >= 0) rows[node].neighbours[slot] = find_node(x + dx, dy);
        children[node][3 * (dy + 1) + dx + 1] = find_child(2 * x + dx, dy);
      });
      rows[node].weight = find_coarser(x) == 0 ? 1 : 0;
      leaves[node] = {find_leaves(x), static_cast<std::uint8_t>(own.level), 0};
      if (coarser.nodes.size > 0) parents[node] = find_parents(x);
    });
  }
};

/// A = P' A_finer P + the operator of the level's own leaves.
template <int finer_count>
struct CoarseOperator {
  NodeArray<Row<finer_count>> finer_rows;
  NodeArray<Row<8>> rows;
  NodeArray<Children> children;
  NodeArray<Leaves> leaves;
  float screening;

  WEFT_KERNEL void operator()(Index node) const {
    const auto finer = [&](int u, int v, int dx, int dy) -> float {
      const Node child = children[node][3 * (v + 1) + u + 1];
      const int slot = Row<finer_count>::slot(dx, dy);
      if (child == 0) return 0;
      if (slot >= 0) return finer_rows[child].couplings[slot];
      return dx == 0 && dy == 0 ? finer_rows[child].diagonal : 0;
    };
    const Leaves own = leaves[node];
    Row<8>& row = rows[node];
    float diagonal = screening * own.area();
    float coupled = 0;
    galerkin_row(finer, [&](int dx, int dy, float entry) {
      const int slot = Row<8>::slot(dx, dy);
      diagonal += slot < 0 ? entry : own.conductance(dx, dy);
      if (slot < 0) return;
      row.couplings[slot] = entry - own.conductance(dx, dy);
      coupled += magnitude(row.couplings[slot]);
    });
    row.diagonal = diagonal;
    row.weight *= jacobi_weight(diagonal, diagonal + coupled);
  }
};

}  // namespace kernels

/// `pixels` are the region's.
template <Executor Ex>
void assemble_levels(Ex& ex, const Hierarchy& hierarchy, const CycleStorage& storage,
                     const Region& region, const PixelSetView& pixels, float screening) {
  using namespace kernels;
  storage.sets.upload(ex);
  const auto view = [&](Index level) { return view_of(hierarchy, storage.sets, level); };
  const auto rows_of = [&](Index level) {
    return view(level).nodes.range(view(level).nodes.rows, 16);
  };
  const Index levels = std::ssize(hierarchy.levels);
  for_each_with_large(ex, rows_of(0),
                      LinkPixels{view(0), view(1), pixels, region.has_free_boundary, screening,
                                 storage.fine_rows, storage.leaves, storage.parents});
  for (Index level = 1; level < levels; ++level) {
    for_each_with_large(
        ex, rows_of(level),
        LinkCoarseNodes{view(level - 1), view(level), view(level + 1), storage.coarse_rows,
                        storage.leaves, storage.parents, storage.children});
  }
  const auto coarsen = [&]<int count>(Index level, NodeArray<Row<count>> finer_rows) {
    for_each_node(ex, hierarchy.levels[level].numbers(),
                  CoarseOperator<count>{finer_rows, storage.coarse_rows, storage.children,
                                        storage.leaves, screening});
  };
  if (levels > 1) coarsen(1, NodeArray<Row<4>>(storage.fine_rows));
  in_one_block<OnNodes<CoarseOperator<8>>>(ex, [&] {
    for (Index level = 2; level < levels; ++level)
      coarsen(level, NodeArray<Row<8>>(storage.coarse_rows));
  });
}

}  // namespace weft::poisson
