// Where the solvers work: a rank's slab of the box, as a checkerboard.
#pragma once

#include <poisson/problem/checkerboard.hpp>
#include <poisson/problem/region.hpp>

#include <utility>
#include <vector>

namespace weft::poisson {

namespace kernels {

/// Calls kernel(run, its number) on a list of runs that flat_ranges() has cut into rows.
template <class Kernel>
struct OnRuns {
  static constexpr bool vectorises_itself = true;
  static constexpr Index row_length = 64;

  const Islands::Run* runs;
  Kernel kernel;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    kernel(runs[y * row_length + x], y * row_length + x);
  }
};

}  // namespace kernels

/// Kernels run on one span of each row, which covers the unknowns and their neighbours. Outside the
/// spans only `degree` is defined. A known pixel at a span's end still loads from there, as a
/// vector must, but it selects zero whatever it finds.
template <Executor Ex>
class Domain : public Slab<Ex> {
 public:
  Domain(Ex& ex, const Region& region, Partition partition, Index halo)
      : Slab<Ex>(ex, width_for(region), std::move(partition), halo),
        region_(region),
        spans_(upload(ex, spans_for(region))) {
    if (!region.islands.empty()) runs_ = upload(ex, region.islands.runs);
  }

  /// Of one colour: whole vectors, and enough to reach the last column of the first coarse level.
  static Index width_for(const Region& region) { return round_up(region.width / 2 + 1, grain); }

  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] Index channels() const { return region_.target.colours(); }

  /// The spans of our rows and of `depth` rows of each neighbour's, in every channel.
  [[nodiscard]] Range spans(Index depth = 0) const {
    return {{0, this->width()}, this->rows_within(depth), channels(), spans_.data()};
  }

  /// The same once, for a kernel that has no channels or loops over them itself.
  [[nodiscard]] Range flat_spans(Index depth = 0) const {
    Range range = spans(depth);
    range.planes = 1;
    return range;
  }

  /// On the islands' runs in these rows, which are numbered from 0.
  template <class Kernel>
  void for_each_run(Interval rows, const Kernel& kernel) const {
    using OnRuns = kernels::OnRuns<Kernel>;
    const Interval runs = region_.islands.runs_in(rows);
    for (const Range& range : flat_ranges(runs.size(), OnRuns::row_length, region_.width)) {
      if (!range.y.empty()) this->for_each(range, OnRuns{runs_.data() + runs.begin, kernel});
    }
  }

 private:
  static constexpr Index grain = 8;

  static std::vector<Interval> spans_for(const Region& region) {
    std::vector<Interval> spans(region.height);
    for (Index y = 0; y < region.height; ++y) {
      Interval columns = region.rows[y].columns.grown(1);
      if (y > 0) columns = columns | region.rows[y - 1].columns;
      if (y + 1 < region.height) columns = columns | region.rows[y + 1].columns;
      if (columns.empty()) continue;
      spans[y] = {greater<Index>(columns.begin, 0) / 2 / grain * grain,
                  round_up(ceil_div(columns.end, 2), grain)};
    }
    return spans;
  }

  const Region& region_;
  Buffer<Interval> spans_;
  Buffer<Islands::Run> runs_;
};

}  // namespace weft::poisson
