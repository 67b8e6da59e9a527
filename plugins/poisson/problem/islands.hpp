// An island is a connected set of unknowns that touches no known pixel. The equation fixes its
// values only up to a constant, which is chosen so that the island keeps the target's mean.
#pragma once

#include <weft/communicator.hpp>

#include <poisson/masks/pixel_set.hpp>

#include <vector>

namespace weft::poisson {

struct Islands {
  /// Consecutive pixels of one island in one row.
  struct Run {
    Interval x;
    Index y, island;
    bool is_first;  ///< Whether it is the first run of its island.
  };

  std::vector<Run> runs;  ///< In row order.
  std::vector<Index> areas;

  static Islands find(const PixelSet& unknowns, const PixelSet& known);

  [[nodiscard]] bool empty() const { return runs.empty(); }

  /// The indices of the runs that lie in these rows.
  [[nodiscard]] Interval runs_in(Interval rows) const;

  /// The mean of each island in each channel, given the sums over this rank's runs. All ranks call
  /// it.
  [[nodiscard]] std::vector<double> means(Communicator& ranks, const std::vector<double>& own_sums,
                                          Index channels) const;
};

}  // namespace weft::poisson
