#include <poisson/problem/storage.hpp>

namespace weft::poisson {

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
