#include <poisson/problem/islands.hpp>

#include <weft/sdk/ranks/collectives.hpp>

#include <numerics/disjoint_sets.hpp>

#include <algorithm>

namespace weft::poisson {
namespace {

/// Calls visit(a, b) on each pair of runs that share a column.
template <class Visit>
void for_each_overlap(std::span<const PixelRun> first, std::span<const PixelRun> second,
                      const Visit& visit) {
  for (auto a = first.begin(), b = second.begin(); a != first.end() && b != second.end();) {
    if (!(a->x & b->x).empty()) visit(*a, *b);
    ++(a->x.end < b->x.end ? a : b);
  }
}

}  // namespace

// Member 0 stands for all known pixels, and the runs are members from 1 on.
Islands Islands::find(const PixelSet& unknowns, const PixelSet& known) {
  const auto member = [&](const PixelRun& run) { return &run - unknowns.runs().data() + 1; };
  const PixelSet beside_known = known.with_neighbours();
  const Interval rows = unknowns.rows();
  DisjointSets components(unknowns.runs().size() + 1);
  const auto unite = [&](Index a, Index b) {  // The root of a component is its least member.
    const Index root_a = components.of(a);
    const Index root_b = components.of(b);
    components.join(greater(root_a, root_b), lesser(root_a, root_b));
  };
  for (Index y = rows.begin; y < rows.end; ++y) {
    for_each_overlap(unknowns.row(y), unknowns.row(y - 1),
                     [&](const auto& a, const auto& b) { unite(member(a), member(b)); });
    for_each_overlap(unknowns.row(y), beside_known.row(y),
                     [&](const auto& run, const auto&) { unite(member(run), 0); });
  }

  Islands islands;
  std::vector<Index> island_of_root(unknowns.runs().size() + 1);
  for (Index y = rows.begin; y < rows.end; ++y) {
    for (const PixelRun& run : unknowns.row(y)) {
      const Index root = components.of(member(run));
      if (root == 0) continue;
      const bool is_first = root == member(run);
      if (is_first) {
        island_of_root[root] = std::ssize(islands.areas);
        islands.areas.push_back(0);
      }
      islands.runs.push_back({run.x, y, island_of_root[root], is_first});
      islands.areas[island_of_root[root]] += run.x.size();
    }
  }
  return islands;
}

Interval Islands::runs_in(Interval rows) const {
  const auto first_from = [&](Index y) -> Index {
    return std::ranges::lower_bound(runs, y, {}, &Run::y) - runs.begin();
  };
  return {first_from(rows.begin), first_from(rows.end)};
}

// Runs are added in row order, so the means do not depend on the number of ranks.
std::vector<double> Islands::means(Communicator& ranks, const std::vector<double>& own_sums,
                                   Index channels) const {
  const std::vector<double> sums = concatenate(ranks, own_sums);
  std::vector<double> all(areas.size() * channels);
  for (Index i = 0; i < std::ssize(sums); ++i) {
    const Index island = runs[i / channels].island;
    all[island * channels + i % channels] += sums[i] / static_cast<double>(areas[island]);
  }
  return all;
}

}  // namespace weft::poisson
