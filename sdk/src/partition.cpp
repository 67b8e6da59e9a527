#include <weft/sdk/ranks/partition.hpp>

#include <algorithm>
#include <numeric>

namespace weft {

Partition::Partition(Communicator& communicator, std::span<const Index> weights, Index min_rows)
    : communicator_(&communicator),
      rank_(communicator.rank()),
      starts_(communicator.ranks() + 1, std::ssize(weights)) {
  active_ = static_cast<int>(std::clamp<Index>(height() / min_rows, 1, communicator.ranks()));
  std::vector<Index> weight_before(weights.size() + 1);
  std::partial_sum(weights.begin(), weights.end(), weight_before.begin() + 1);

  starts_[0] = 0;
  for (int rank = 1; rank < active_; ++rank) {
    const Index fair =
        std::ranges::lower_bound(weight_before, weight_before.back() * rank / active_) -
        weight_before.begin();
    starts_[rank] =
        std::clamp(fair, starts_[rank - 1] + min_rows, height() - (active_ - rank) * min_rows);
  }
}

Partition Partition::coarsened(Index height) const {
  Partition coarse = *this;
  for (int rank = 0; rank < std::ssize(starts_); ++rank) {
    coarse.starts_[rank] = rank < active_ ? ceil_div(starts_[rank], 2) : height;
  }
  return coarse;
}

Partition Partition::refined(Index factor) const {
  Partition fine = *this;
  for (Index& start : fine.starts_) start *= factor;
  return fine;
}

Partition Partition::replicated() const {
  Partition whole = *this;
  whole.rank_ = 0;
  whole.active_ = 1;
  whole.starts_ = {0, height()};
  return whole;
}

Index Partition::thinnest() const {
  Index rows = height();
  for (int rank = 0; rank < active_; ++rank) rows = lesser(rows, starts_[rank + 1] - starts_[rank]);
  return rows;
}

int Partition::rank_before() const {
  return rank_ > 0 && rank_ < active_ ? rank_ - 1 : Communicator::nobody;
}

int Partition::rank_after() const { return rank_ + 1 < active_ ? rank_ + 1 : Communicator::nobody; }

void Partition::all_gather(void* whole, Index bytes_per_row) const {
  if (!is_shared()) return;
  std::vector<Index> byte_starts = starts_;
  for (Index& start : byte_starts) start *= bytes_per_row;
  communicator_->all_gather(static_cast<std::byte*>(whole), byte_starts);
}

}  // namespace weft
