// Which rank owns which rows of a grid.
#pragma once

#include <weft/communicator.hpp>
#include <weft/sdk/range.hpp>

#include <cstddef>
#include <span>
#include <vector>

namespace weft {

/// Consecutive slabs, in the order of the ranks. Only the last ranks can be idle, with no rows.
class Partition {
 public:
  /// Slabs of about equal total weight and at least `min_rows` rows, on as many ranks as that
  /// allows. `weights` has one entry for each row.
  Partition(Communicator& communicator, std::span<const Index> weights, Index min_rows);

  /// Slabs of about equal height.
  Partition(Communicator& communicator, Index height, Index min_rows = 1)
      : Partition(communicator, std::vector<Index>(height, 1), min_rows) {}

  /// The partition of a coarser grid of `height` rows, whose row J lies on row 2J of this grid.
  [[nodiscard]] Partition coarsened(Index height) const;

  /// The partition of a finer grid, which has `factor` rows for each row of this grid.
  [[nodiscard]] Partition refined(Index factor) const;

  /// A partition in which every rank holds all rows, and so has nothing to exchange.
  [[nodiscard]] Partition replicated() const;

  [[nodiscard]] Index height() const { return starts_.back(); }
  [[nodiscard]] Interval rows() const { return {starts_[rank_], starts_[rank_ + 1]}; }
  [[nodiscard]] bool is_shared() const { return starts_.size() > 2; }

  /// The height of the thinnest slab of the ranks that are not idle.
  [[nodiscard]] Index thinnest() const;

  /// The ranks that own the rows before and after ours, or Communicator::nobody.
  [[nodiscard]] int rank_before() const;
  [[nodiscard]] int rank_after() const;

  [[nodiscard]] Communicator& communicator() const { return *communicator_; }

  /// Each rank has filled in its own rows of `whole`; afterwards every rank has every row.
  void all_gather(void* whole, Index bytes_per_row) const;

 private:
  Communicator* communicator_;
  int rank_;
  int active_ = 1;
  std::vector<Index> starts_;
};

}  // namespace weft
