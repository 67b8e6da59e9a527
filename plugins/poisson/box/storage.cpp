#include <poisson/box/storage.hpp>

namespace weft::poisson {

std::vector<Interval> spans_of(const Region& region) {
  const PixelSet& unknowns = region.unknowns;
  std::vector<Interval> all(region.height);
  for (Index y = 0; y < region.height; ++y) {
    const Interval columns =
        unknowns.extent_of(y - 1) | unknowns.extent_of(y).grown(1) | unknowns.extent_of(y + 1);
    if (columns.empty()) continue;
    all[y] = {greater<Index>(columns.begin, 0) / 2 / vector_width * vector_width,
              round_up(ceil_div(columns.end, 2), vector_width)};
  }
  return all;
}

DomainStorage::DomainStorage(Arena& arena, const Region& region)
    : spans(arena, region.height), island_runs(arena, std::ssize(region.islands.runs)) {}

Equation::Equation(Arena& arena, const GridShape& shape)
    : degree(arena, shape, 1), f(arena, shape, shape.channels) {}

ImportedPictures::ImportedPictures(Arena& arena, const GridShape& shape)
    : source(arena, shape, shape.channels), target(arena, shape, shape.channels) {}

ZeroMeanStorage::ZeroMeanStorage(Arena& arena, const Region& region, const GridShape& shape) {
  const Islands& islands = region.islands;
  if (islands.empty()) return;
  run_sums = {arena, islands.runs_in(shape.rows).size() * shape.channels};
  island_means = {arena, std::ssize(islands.areas) * shape.channels};
  u = {arena, shape, shape.channels};
}

}  // namespace weft::poisson
