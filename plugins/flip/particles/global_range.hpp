// Numbers the items of all ranks consecutively.
#pragma once

#include <weft/sdk/ranks/collectives.hpp>

#include <numeric>

namespace weft::flip {

/// The range of global indices that this rank owns, given each rank's count of items.
struct GlobalRange {
  GlobalRange(Communicator& ranks, Index count) {
    const std::vector<Index> counts = all_gather(ranks, count);
    own = Interval{0, count}.shifted(
        std::accumulate(counts.begin(), counts.begin() + ranks.rank(), Index{0}));
    total = std::accumulate(counts.begin(), counts.end(), Index{0});
  }

  /// This rank's rows of a table that has a row for each item of every rank.
  template <class T>
  [[nodiscard]] Tensor rows(const void* data, Index columns) const {
    return Tensor(data, dtype_of<T>(), {own.size(), columns}).as_part(0, own.begin, total);
  }

  Interval own;
  Index total;
};

}  // namespace weft::flip
