#include <poisson/lists/storage.hpp>

namespace weft::poisson {
namespace {

std::vector<const PixelSet*> sets_of(const Hierarchy& hierarchy) {
  std::vector<const PixelSet*> sets;
  for (const Hierarchy::Level& level : hierarchy.levels)
    sets.insert(sets.end(), {&level.nodes, &level.leaves, &level.within_coarser});
  return sets;
}

Interval coarse_nodes(const Hierarchy& hierarchy) {
  return {hierarchy.levels[0].numbers().end, hierarchy.all_nodes().end};
}

}  // namespace

CycleStorage::CycleStorage(Arena& arena, const Hierarchy& hierarchy, bool shares_host_memory)
    : sets(arena, sets_of(hierarchy), shares_host_memory),
      fine_rows(arena, hierarchy.levels[0].numbers()),
      coarse_rows(arena, coarse_nodes(hierarchy)),
      leaves(arena, hierarchy.all_nodes()),
      parents(arena, {1, hierarchy.levels.back().first}),
      children(arena, coarse_nodes(hierarchy)),
      b(arena, hierarchy.all_nodes().end),
      e(arena, hierarchy.all_nodes().end),
      z(arena, hierarchy.all_nodes().end) {}

void rehearse_list_solve(Arena& arena, const Hierarchy& hierarchy, bool shares_host_memory,
                         Index output_bytes) {
  const CycleStorage cycle(arena, hierarchy, shares_host_memory);
  const auto rehearse = [&](const auto& /*vectors*/) {
    if (output_bytes > 0) const Buffer<std::byte> output(arena, output_bytes);
  };
  const Index nodes = hierarchy.solution_nodes().end;
  if (hierarchy.has_coarse_leaves()) {
    rehearse(VectorStorage<float>(arena, nodes));
  } else {
    rehearse(VectorStorage<double>(arena, nodes));
  }
}

}  // namespace weft::poisson
