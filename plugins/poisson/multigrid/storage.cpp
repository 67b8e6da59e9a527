#include <poisson/multigrid/storage.hpp>

namespace weft::poisson {
namespace {

/// It is quicker for every rank to compute all of a small level than to exchange its halos.
Partition replicate_if_small(const Partition& share, Index width) {
  const bool is_small = share.thinnest() < 2 * CoarseStorage::halo || width * share.height() < 4096;
  return is_small ? share.replicated() : share;
}

}  // namespace

CoarseStorage::CoarseStorage(Arena& arena, const Partition& finer, Index finer_width,
                             Index channels)
    : share(finer.coarsened(finer.height() / 2 + 1)),
      partition(replicate_if_small(share, finer_width / 2 + 1)),
      shape{finer_width / 2 + 1, partition.rows(), halo, channels},
      stencil(shape.allocate<float>(arena, stencil_planes)),
      weight(shape.allocate<float>(arena, 1)),
      b(shape.allocate<float>(arena, channels)),
      e(shape.allocate<float>(arena, channels)),
      next_e(shape.allocate<float>(arena, channels)),
      residual(shape.allocate<float>(arena, channels)) {}

MultigridStorage::MultigridStorage(Arena& arena, const Region& region,
                                   const Decomposition& decomposition) {
  const GridShape& shape = decomposition.shape;
  u = shape.allocate<double>(arena, shape.channels);
  t = shape.allocate<double>(arena, shape.channels);
  z = shape.allocate<float>(arena, shape.channels);
  p = shape.allocate<float>(arena, shape.channels);
  state = {arena, 1};
  diagonal_part = {arena, 1};

  Partition finer = decomposition.partition;
  Index width = region.width;
  do {
    const CoarseStorage& level = levels.emplace_back(arena, finer, width, shape.channels);
    finer = level.partition;
    width = level.shape.width;
  } while (width > 2 || finer.height() > 2);
}

}  // namespace weft::poisson
