// The domain decomposition: which rows of the box a rank owns, reads and returns, and how often
// ranks exchange their halos.
#pragma once

#include <weft/sdk/ranks/partition.hpp>

#include <poisson/box/checkerboard.hpp>
#include <poisson/problem/problem.hpp>

namespace weft::poisson {

/// Rows are on the canvas, so the box's first row is 0.
struct Decomposition {
  /// Throws InputError if the order of sweeps that was asked for cannot converge.
  Decomposition(const Arguments& arguments, const Problem& problem, Communicator& communicator);

  /// The copies of u that sweeps keep; see Relaxation.
  [[nodiscard]] int chains() const { return sweep == Sweep::jacobi ? 2 : 1; }

  /// The rows that sweeps relax: this rank's own, and all but the outermost row of each halo.
  [[nodiscard]] Interval swept_rows() const {
    return shape.rows.grown(shape.halo - 1) & Interval{0, partition.height()};
  }

  /// The rows of the target that this rank returns, given all of them.
  [[nodiscard]] Interval output_rows(Interval target) const;

  Partition partition;  ///< Divides the box's rows among the ranks.
  Sweep sweep;
  Index half_sweeps_per_exchange;  ///< 0 for multigrid, and for a single rank.
  GridShape shape;                 ///< The shape of this rank's grids of one colour.
};

}  // namespace weft::poisson
