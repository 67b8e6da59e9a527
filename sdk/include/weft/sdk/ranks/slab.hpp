// The rows of a grid that one rank owns. It runs kernels on them, and exchanges halos with the
// neighbouring ranks.
#pragma once

#include <weft/sdk/executor.hpp>
#include <weft/sdk/ranks/exchange.hpp>
#include <weft/sdk/ranks/grid.hpp>
#include <weft/sdk/ranks/partition.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace weft {

/// `Ex` is an executor. Host code that launches no kernel may give a Memory instead.
template <class Ex>
class Slab {
 public:
  Slab(Ex& ex, Index width, Partition partition, Index halo)
      : ex_(&ex), width_(width), halo_(halo), partition_(std::move(partition)) {}

  [[nodiscard]] Ex& executor() const { return *ex_; }
  [[nodiscard]] const Partition& partition() const { return partition_; }
  [[nodiscard]] Index width() const { return width_; }
  [[nodiscard]] Index height() const { return partition_.height(); }
  [[nodiscard]] Index halo() const { return halo_; }
  [[nodiscard]] Interval rows() const { return partition_.rows(); }

  /// This rank's rows, and up to `depth` rows of each neighbour.
  [[nodiscard]] Interval rows_within(Index depth) const {
    return rows().grown(depth) & Interval{0, height()};
  }

  /// All points in this rank's rows.
  [[nodiscard]] Range range(Index planes = 1) const { return {{0, width_}, rows(), planes}; }

  template <class T>
  [[nodiscard]] Grid<T> grid(Index planes = 1) const {
    return Grid<T>(*ex_, width_, rows(), planes, halo_);
  }

  template <class Kernel>
  void for_each(const Range& range, const Kernel& kernel) const {
    ex_->for_each(range, kernel);
  }

  /// Reduces over all ranks, each of which passes its own rows. Rows are combined in their order,
  /// so the result does not depend on where the slabs are cut.
  template <class Reduction, class Kernel>
  auto reduce(const Range& range, Reduction reduction, const Kernel& kernel) const {
    std::vector<typename Reduction::Value> results(height());
    ex_->reduce_rows(range, reduction, kernel, results.data() + range.y.begin);
    partition_.all_gather(results.data(), sizeof results[0]);
    return fold<Reduction>(results, reduction);
  }

  /// Fills `depth` halo rows on either side with the neighbours' values.
  template <class T>
  void exchange(const Grid<T>& grid, Index depth = 1) const {
    Exchange halos = new_exchange();
    start_exchange(halos, grid, depth);
    halos.finish();
  }

  /// As exchange(grid, depth) and then for_each(range, kernel), for a kernel that reads the grid up
  /// to `depth` rows away and does not write it. The interior runs while the halos travel.
  template <class T, class Kernel>
  void exchange_and_for_each(const Grid<T>& grid, Index depth, Range range,
                             const Kernel& kernel) const {
    Exchange halos = new_exchange();
    start_exchange(halos, grid, depth);
    overlap(halos, depth, range.y, [&](Interval part) {
      range.y = part;
      ex_->for_each(range, kernel);
    });
  }

  // The parts of those two calls, for several grids at once or for other work than one kernel.

  [[nodiscard]] Exchange<Ex> new_exchange() const { return {*ex_, partition_.communicator()}; }

  template <class T>
  void start_exchange(Exchange<Ex>& halos, const Grid<T>& grid, Index depth = 1) const {
    start_exchange_of_rows(halos, [&](Index y) { return grid.row(y); }, depth);
  }

  /// For any storage in which row y lies from row_start(y) up to row_start(y + 1).
  template <class RowStart>
  void start_exchange_of_rows(Exchange<Ex>& halos, const RowStart& row_start, Index depth) const {
    if (!partition_.is_shared()) return;
    const auto [begin, end] = rows();
    const int before = partition_.rank_before();
    const int after = partition_.rank_after();
    const auto bytes_of = [&](Interval part, int rank) {
      using Bytes = std::span<std::byte>;
      if (rank == Communicator::nobody) return Bytes();
      return std::as_writable_bytes(std::span(row_start(part.begin), row_start(part.end)));
    };
    halos.start(bytes_of({end - depth, end}, after), after,
                bytes_of({begin - depth, begin}, before), before);
    halos.start(bytes_of({begin, begin + depth}, before), before,
                bytes_of({end, end + depth}, after), after);
  }

  /// Calls work(part) on those of the `wanted` rows that are more than `reach` rows from any halo,
  /// then finishes the exchange, and then calls it on the rest. With no exchange under way, there
  /// is one call.
  template <class Work>
  void overlap(Exchange<Ex>& halos, Index reach, Interval wanted, const Work& work) const {
    Interval interior = wanted;
    const bool is_split = halos.is_under_way();
    // A row's left margin lies at the end of the row before it, so that side keeps one more row.
    if (is_split && partition_.rank_before() != Communicator::nobody)
      interior.begin = lesser(greater(wanted.begin, rows().begin + reach + 1), wanted.end);
    if (is_split && partition_.rank_after() != Communicator::nobody)
      interior.end = greater(lesser(wanted.end, rows().end - reach), interior.begin);
    for (const Interval part :
         {interior, Interval{wanted.begin, interior.begin}, Interval{interior.end, wanted.end}}) {
      if (!part.empty()) work(part);
      halos.finish();
    }
  }

  /// Completes a grid that every rank holds whole, and of which each has computed its `share`.
  template <class T>
  void all_gather(const Grid<T>& grid, const Partition& share) const {
    if (!share.is_shared()) return;
    if (device_of(*ex_).type == WEFT_DEVICE_CPU)
      return share.all_gather(grid.row(0), grid.row_bytes(1));
    std::vector<std::byte> whole(grid.row_bytes(height()));
    const Interval ours = share.rows();
    ex_->download(whole.data() + grid.row_bytes(ours.begin), grid.row(ours.begin),
                  grid.row_bytes(ours.size()));
    share.all_gather(whole.data(), grid.row_bytes(1));
    ex_->upload(grid.row(0), whole.data(), std::ssize(whole));
  }

 private:
  Ex* ex_;
  Index width_, halo_;
  Partition partition_;
};

}  // namespace weft
