#include <poisson/lists/hierarchy.hpp>

namespace weft::poisson {

// On each level, `filled` are the cells whose pixels are all unknown, and `inner` those that are
// far enough from the edge to be leaves of that level or to lie in coarser ones.
Hierarchy::Hierarchy(const Region& region, Index leaf_distance) {
  const auto inner_part = [&](const PixelSet& filled) {
    return leaf_distance > 0 ? filled.eroded(leaf_distance) : PixelSet();
  };
  PixelSet filled = region.unknowns.filled_cells();
  PixelSet inner = inner_part(filled);
  Level finest{.nodes = {}, .leaves = {}, .within_coarser = inner.subdivided()};
  finest.nodes = region.unknowns - finest.within_coarser.inner_corners();
  levels.push_back(std::move(finest));

  // Where the boundary is fixed, no error is smoother than the widest part of the mask.
  while (region.has_free_boundary ? levels.back().nodes.bounds().area() > 4 : !filled.empty()) {
    filled = filled.filled_cells();
    PixelSet coarser = inner_part(filled);
    Level level{.nodes = {},
                .leaves = {},
                .within_coarser = coarser.subdivided(),
                .first = levels.back().numbers().end};
    level.leaves = inner - level.within_coarser;
    level.nodes = levels.back().nodes.parents() | level.leaves.corners();
    levels.push_back(std::move(level));
    if (!inner.empty()) levels_with_leaves = std::ssize(levels);
    inner = std::move(coarser);
  }
}

}  // namespace weft::poisson
