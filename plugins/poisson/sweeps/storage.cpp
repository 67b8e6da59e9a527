#include <poisson/sweeps/storage.hpp>

namespace weft::poisson {
namespace {

/// An upper bound on the labels of one colour, label 0 included. It is close for a solid mask.
Index most_labels(const Region& region, Interval rows) {
  Index labels = 1;
  for (Index y = rows.begin; y < rows.end; ++y) {
    labels += lesser(region.unknowns.count_in(y), ceil_div(region.unknowns.extent_of(y).size(), 2));
  }
  return labels;
}

}  // namespace

GridStorage::GridStorage(Arena& arena, const Region& /*region*/, const Decomposition& decomposition)
    : shape{round_up(decomposition.shape.width - first_column, line) + first_column,
            decomposition.shape.rows, decomposition.shape.halo, decomposition.shape.channels},
      weight(arena, shape, 1),
      f(arena, shape, shape.channels) {
  for (int chain = 0; chain < decomposition.chains(); ++chain)
    u.emplace_back(arena, shape, shape.channels);
}

template <int lanes>
EquStorage<lanes>::EquStorage(Arena& arena, const Region& region,
                              const Decomposition& decomposition) {
  const Index labels = most_labels(region, decomposition.swept_rows());
  for (UnknownList<lanes>& list : lists) {
    list.unknowns_before = decomposition.shape.allocate<Index>(arena, 1);
    list.first_label = {arena, region.height + 1};
    list.spans = {arena, region.height};
    list.neighbours = {arena, labels};
    list.run_lengths = {arena, labels};
    list.weight = {arena, labels};
    list.f = {arena, labels};
    for (int chain = 0; chain < decomposition.chains(); ++chain) list.u.emplace_back(arena, labels);
  }
}

template struct EquStorage<1>;
template struct EquStorage<4>;

}  // namespace weft::poisson
