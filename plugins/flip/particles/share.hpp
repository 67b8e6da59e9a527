// A rank's place among things that the ranks have so many of each.
#pragma once

#include <weft/sdk/ranks/collectives.hpp>

#include <numeric>

namespace weft::flip {

struct Share {
  Share(Communicator& ranks, Index count) {
    const std::vector<Index> counts = all_gather(ranks, count);
    own = Interval{0, count}.shifted(
        std::accumulate(counts.begin(), counts.begin() + ranks.rank(), Index{0}));
    total = std::accumulate(counts.begin(), counts.end(), Index{0});
  }

  template <class T>
  [[nodiscard]] Tensor rows(const void* data, Index columns) const {
    return Tensor(data, dtype_of<T>(), {own.size(), columns}).as_part(0, own.begin, total);
  }

  Interval own;
  Index total;
};

}  // namespace weft::flip
