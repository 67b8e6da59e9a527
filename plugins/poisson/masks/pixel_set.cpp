#include <poisson/masks/pixel_set.hpp>

#include <algorithm>
#include <cmath>

namespace weft::poisson {
namespace {

using Intervals = std::vector<Interval>;

// In the next two functions, row y of the result comes from the set's rows from_rows(y). A run of
// such a row stands for the columns stretch(run, that row - y).

template <class FromRows, class Stretch>
PixelSet union_of_rows(const PixelSet& set, Interval rows, const FromRows& from_rows,
                       const Stretch& stretch) {
  PixelSet result;
  Intervals all;
  for (Index y = rows.begin; y < rows.end; ++y) {
    all.clear();
    const Interval from = from_rows(y);
    for (Index other = from.begin; other < from.end; ++other) {
      for (const PixelRun& run : set.row(other)) all.push_back(stretch(run.x, other - y));
    }
    std::ranges::sort(all, {}, &Interval::begin);
    for (const Interval x : all) result.add(y, x);
  }
  return result;
}

template <class FromRows, class Stretch>
PixelSet intersection_of_rows(const PixelSet& set, Interval rows, const FromRows& from_rows,
                              const Stretch& stretch) {
  constexpr Index far = Index{1} << 60;
  PixelSet result;
  Intervals common;
  Intervals next;
  for (Index y = rows.begin; y < rows.end; ++y) {
    common.assign(1, {-far, far});
    const Interval from = from_rows(y);
    for (Index other = from.begin; other < from.end && !common.empty(); ++other) {
      next.clear();
      const std::span<const PixelRun> row = set.row(other);
      for (std::size_t a = 0, b = 0; a < common.size() && b < row.size();) {
        const Interval x = stretch(row[b].x, other - y);
        if (!(common[a] & x).empty()) next.push_back(common[a] & x);
        ++(common[a].end < x.end ? a : b);
      }
      common.swap(next);
    }
    for (const Interval x : common) result.add(y, x);
  }
  return result;
}

}  // namespace

PixelSet::PixelSet(const Rectangle& rectangle) {
  for (Index y = rectangle.y.begin; y < rectangle.y.end; ++y) add(y, rectangle.x);
}

void PixelSet::add(Index y, Interval x) {
  if (x.empty()) return;
  if (empty()) rows_ = {y, y};
  if (y < rows_.end && x.begin <= runs_.back().x.end) {
    const auto added = greater<Index>(x.end - runs_.back().x.end, 0);
    runs_.back().x.end += added;
    size_ += added;
    return;
  }
  for (; rows_.end <= y; ++rows_.end) row_starts_.push_back(std::ssize(runs_));
  runs_.push_back({x, size_});
  ++row_starts_.back();
  size_ += x.size();
}

void PixelSet::append(const PixelSet& below) {
  for (Index y = below.rows_.begin; y < below.rows_.end; ++y) {
    for (const PixelRun& run : below.row(y)) add(y, run.x);
  }
}

Rectangle PixelSet::bounds() const {
  Interval columns;
  for (const PixelRun& run : runs_) columns = columns | run.x;
  return {columns, rows_};
}

Index PixelSet::count_in(Index y) const {
  const std::span<const PixelRun> own = row(y);
  return own.empty() ? 0 : own.back().first + own.back().x.size() - own.front().first;
}

Interval PixelSet::extent_of(Index y) const {
  const std::span<const PixelRun> own = row(y);
  return own.empty() ? Interval{} : own.front().x | own.back().x;
}

void PixelSet::shift(Index dx, Index dy) {
  if (!empty()) rows_ = rows_.shifted(dy);
  for (PixelRun& run : runs_) run.x = run.x.shifted(dx);
}

PixelSet PixelSet::clipped(const Rectangle& to) const {
  PixelSet result;
  const Interval both = rows_ & to.y;
  for (Index y = both.begin; y < both.end; ++y) {
    for (const PixelRun& run : row(y)) result.add(y, run.x & to.x);
  }
  return result;
}

PixelSet PixelSet::with_neighbours() const {
  return union_of_rows(
      *this, rows_.grown(1), [](Index y) { return Interval{y - 1, y + 2}; },
      [](Interval x, Index dy) { return x.grown(dy == 0 ? 1 : 0); });
}

PixelSet PixelSet::eroded(Index radius) const {
  std::vector<Index> half_widths;
  for (Index dy = -radius; dy <= radius; ++dy)
    half_widths.push_back(std::lround(std::sqrt(radius * (radius + 1) - dy * dy) - 0.5));
  return intersection_of_rows(
      *this, rows_.grown(-radius), [&](Index y) { return Interval{y - radius, y + radius + 1}; },
      [&](Interval x, Index dy) { return x.grown(-half_widths[dy + radius]); });
}

PixelSet PixelSet::parents() const {
  const auto coarse = [](Interval fine, Index = 0) {
    return Interval{fine.begin >> 1, (fine.end >> 1) + 1};
  };
  return union_of_rows(
      *this, coarse(rows_), [](Index y) { return Interval{2 * y - 1, 2 * y + 2}; }, coarse);
}

PixelSet PixelSet::filled_cells() const {
  const auto coarse = [](Interval fine, Index = 0) {
    return Interval{(fine.begin + 1) >> 1, fine.end >> 1};
  };
  return intersection_of_rows(
      *this, coarse(rows_), [](Index y) { return Interval{2 * y, 2 * y + 2}; }, coarse);
}

PixelSet PixelSet::subdivided() const {
  const auto fine = [](Interval coarse, Index = 0) {
    return Interval{2 * coarse.begin, 2 * coarse.end};
  };
  return union_of_rows(
      *this, fine(rows_), [](Index y) { return Interval{y >> 1, (y >> 1) + 1}; }, fine);
}

PixelSet PixelSet::corners() const {
  const auto ends = [](Interval cells, Index = 0) { return Interval{cells.begin, cells.end + 1}; };
  return union_of_rows(*this, ends(rows_), [](Index y) { return Interval{y - 1, y + 1}; }, ends);
}

PixelSet PixelSet::inner_corners() const {
  const auto between = [](Interval cells, Index = 0) {
    return Interval{cells.begin + 1, cells.end};
  };
  return intersection_of_rows(
      *this, between(rows_), [](Index y) { return Interval{y - 1, y + 1}; }, between);
}

PixelSet PixelSet::operator|(const PixelSet& other) const {
  PixelSet result;
  const Interval both = rows_ | other.rows_;
  for (Index y = both.begin; y < both.end; ++y) {
    const std::span<const PixelRun> theirs = other.row(y);
    auto next = theirs.begin();
    for (const PixelRun& run : row(y)) {
      for (; next != theirs.end() && next->x.begin < run.x.begin; ++next) result.add(y, next->x);
      result.add(y, run.x);
    }
    for (; next != theirs.end(); ++next) result.add(y, next->x);
  }
  return result;
}

PixelSet PixelSet::operator-(const PixelSet& other) const {
  if (other.empty()) return *this;
  PixelSet result;
  for (Index y = rows_.begin; y < rows_.end; ++y) {
    const std::span<const PixelRun> gaps = other.row(y);
    auto gap = gaps.begin();
    for (const PixelRun& run : row(y)) {
      Interval rest = run.x;
      for (; gap != gaps.end() && gap->x.begin < rest.end; ++gap) {
        result.add(y, {rest.begin, gap->x.begin});
        rest.begin = greater(rest.begin, gap->x.end);
        if (gap->x.end > rest.end) break;  // It may reach the next run too.
      }
      result.add(y, rest);
    }
  }
  return result;
}

}  // namespace weft::poisson
