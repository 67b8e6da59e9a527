// A set of pixels, stored as the runs in each row. Its memory and the time of its operations follow
// the length of its outline, and not the size of its box.
#pragma once

#include <weft/sdk/range.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft::poisson {

struct Rectangle {
  Interval x, y;

  [[nodiscard]] WEFT_KERNEL bool contains(Index at_x, Index at_y) const {
    return x.contains(at_x) && y.contains(at_y);
  }
  [[nodiscard]] WEFT_KERNEL bool empty() const { return x.empty() || y.empty(); }
  [[nodiscard]] Index area() const { return x.size() * y.size(); }
  [[nodiscard]] Rectangle shifted(Index dx, Index dy) const {
    return {x.shifted(dx), y.shifted(dy)};
  }
  [[nodiscard]] Rectangle grown(Index by) const { return {x.grown(by), y.grown(by)}; }
  Rectangle operator&(const Rectangle& other) const { return {x & other.x, y & other.y}; }
  bool operator==(const Rectangle&) const = default;
};

/// Consecutive pixels of one row. A set numbers its pixels from 0, in row order.
struct PixelRun {
  Interval x;
  Index first;  ///< The number of the run's first pixel.

  bool operator==(const PixelRun&) const = default;
};

/// Looks up pixels in one row of a set, from left to right.
struct RowCursor {
  static constexpr Index absent = -1;

  const PixelRun *run, *end;

  /// The pixel's number, or `absent`. x may be at most 2 less than in any earlier call.
  WEFT_KERNEL Index find(Index x) {
    while (run != end && run->x.end + 2 <= x) ++run;
    for (const PixelRun* next = run; next != end && next->x.begin <= x; ++next) {
      if (x < next->x.end) return next->first + x - next->x.begin;
    }
    return absent;
  }

  WEFT_KERNEL bool contains(Index x) { return find(x) != absent; }
};

/// What a kernel sees of a PixelSet.
struct PixelSetView {
  const PixelRun* runs = nullptr;
  const Index* row_starts = nullptr;
  Interval rows;
  Index size = 0;
  Index lanes = 1;  ///< The threads that share a row.

  [[nodiscard]] WEFT_KERNEL RowCursor cursor(Index y) const {
    if (!rows.contains(y)) return {nullptr, nullptr};
    return {runs + row_starts[y - rows.begin], runs + row_starts[y - rows.begin + 1]};
  }

  /// The range for a kernel(lane, y, 0) that calls for_each_in_row(). `cost` is that of a pixel.
  [[nodiscard]] Range range(Interval wanted, Index cost) const {
    return {.x = {0, lanes},
            .y = rows & wanted,
            .cost = ceil_div(cost * size + 1, lanes * rows.size() + 1)};
  }

  /// Calls visit(x, the pixel's number) on a lane's share of row y, from left to right.
  template <class Visit>
  WEFT_KERNEL void for_each_in_row(Index lane, Index y, const Visit& visit) const {
    for (RowCursor row = cursor(y); row.run != row.end; ++row.run) {
      const PixelRun run = *row.run;
      WEFT_ROLLED
      for (Index x = run.x.begin + lane; x < run.x.end; x += lanes)
        visit(x, run.first + x - run.x.begin);
    }
  }
};

class PixelSet {
 public:
  PixelSet() = default;
  explicit PixelSet(const Rectangle& rectangle);

  /// Rows must come in order, and within a row the intervals in the order of their beginnings.
  void add(Index y, Interval x);

  /// Adds a set whose rows all follow those of this one.
  void append(const PixelSet& below);

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Interval rows() const { return rows_; }
  [[nodiscard]] Rectangle bounds() const;

  /// No two runs of a row touch.
  [[nodiscard]] std::span<const PixelRun> row(Index y) const {
    const RowCursor own = view().cursor(y);
    return {own.run, own.end};
  }

  /// The pixel's number, or RowCursor::absent.
  [[nodiscard]] Index number_of(Index x, Index y) const {
    const std::span<const PixelRun> own = row(y);
    const auto run = std::ranges::partition_point(own, [&](auto& one) { return one.x.end <= x; });
    return run != own.end() && run->x.begin <= x ? run->first + x - run->x.begin
                                                 : RowCursor::absent;
  }
  [[nodiscard]] bool contains(Index x, Index y) const {
    return number_of(x, y) != RowCursor::absent;
  }
  [[nodiscard]] Index count_in(Index y) const;
  [[nodiscard]] Interval extent_of(Index y) const;

  [[nodiscard]] const std::vector<PixelRun>& runs() const { return runs_; }
  [[nodiscard]] const std::vector<Index>& row_starts() const { return row_starts_; }
  [[nodiscard]] PixelSetView view() const {
    return {runs_.data(), row_starts_.data(), rows_, size_};
  }

  void shift(Index dx, Index dy);

  [[nodiscard]] PixelSet clipped(const Rectangle& to) const;

  /// The pixels and their four neighbours.
  [[nodiscard]] PixelSet with_neighbours() const;

  /// The pixels round which a disc of that radius lies wholly in the set.
  [[nodiscard]] PixelSet eroded(Index radius) const;

  // The next five functions relate a grid to one that is twice as coarse. Point (X, Y) of the
  // coarse grid lies on the fine point (2X, 2Y). A cell has the coordinates of its top-left corner.

  /// Of fine points: the coarse points that they are interpolated from.
  [[nodiscard]] PixelSet parents() const;
  /// Of fine cells: the coarse cells that they fill.
  [[nodiscard]] PixelSet filled_cells() const;
  /// Of coarse cells: the fine cells in them.
  [[nodiscard]] PixelSet subdivided() const;
  /// Of cells: the points at their corners.
  [[nodiscard]] PixelSet corners() const;
  /// Of cells: the points that have such a cell on all four sides.
  [[nodiscard]] PixelSet inner_corners() const;

  PixelSet operator|(const PixelSet& other) const;
  PixelSet operator-(const PixelSet& other) const;
  bool operator==(const PixelSet&) const = default;

 private:
  std::vector<PixelRun> runs_;
  std::vector<Index> row_starts_{0};
  Interval rows_;
  Index size_ = 0;
};

}  // namespace weft::poisson
