// The points that kernels run on: this rank's rows of the box, as a checkerboard.
#pragma once

#include <weft/sdk/queueing.hpp>
#include <weft/sdk/ranks/slab.hpp>

#include <poisson/box/storage.hpp>
#include <poisson/masks/device_sets.hpp>
#include <poisson/problem/decomposition.hpp>

namespace weft::poisson {

namespace kernels {

/// Calls kernel(run, index of the run) on a list of runs that flat_ranges() has cut into rows.
template <class Kernel>
struct OnRuns {
  static constexpr bool baseline_only = true;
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
/// spans only `degree` is defined. A vector still loads undefined values for a known pixel at the
/// end of a span, but the kernel then selects zero.
template <Executor Ex>
class Domain : public Slab<Ex> {
 public:
  /// The arguments must outlive it. `sets` holds the region's unknowns and its pixels.
  Domain(Ex& ex, const Region& region, const DeviceSets& sets, const Decomposition& decomposition)
      : Slab<Ex>(ex, decomposition.shape.width, decomposition.partition, decomposition.shape.halo),
        region_(region),
        sets_(sets),
        decomposition_(decomposition),
        storage_(ex.arena(), region) {
    ex.upload(storage_.spans.data(), spans_of(region).data(), storage_.spans.bytes());
    if (region.islands.empty()) return;
    ex.upload(storage_.island_runs.data(), region.islands.runs.data(),
              storage_.island_runs.bytes());
  }

  [[nodiscard]] const Region& region() const { return region_; }
  [[nodiscard]] const PixelSetView& unknowns() const { return sets_[0]; }
  [[nodiscard]] const PixelSetView& pixels() const { return sets_[1]; }
  [[nodiscard]] const Decomposition& decomposition() const { return decomposition_; }
  [[nodiscard]] const GridShape& shape() const { return decomposition_.shape; }
  [[nodiscard]] Index channels() const { return shape().channels; }
  [[nodiscard]] Arena& arena() const { return this->executor().arena(); }

  /// Allocates a solution u. Only its margins and halos are initialised.
  [[nodiscard]] Checkerboard<double> allocate_solution() const {
    Checkerboard<double> u(arena(), shape(), channels());
    u.clear_margins(this->executor());
    return u;
  }

  /// The spans of this rank's rows and of `depth` halo rows on each side, in every channel.
  [[nodiscard]] Range spans(Index depth = 0) const {
    return {{0, this->width()}, this->rows_within(depth), channels(), storage_.spans.data()};
  }

  /// Those spans in one plane, for a kernel that has no channels or loops over them itself.
  [[nodiscard]] Range single_plane_spans(Index depth = 0) const {
    Range range = spans(depth);
    range.planes = 1;
    return range;
  }

  /// As reduce_then(), over the spans of all ranks. The total does not depend on their number.
  template <class Reduction, class Kernel, class Finish>
  void reduce_spans(Reduction reduction, const Kernel& kernel, const Finish& finish) const {
    Exchange none = this->new_exchange();
    reduce_spans_during(none, reduction, kernel, finish);
  }

  /// The same for a kernel that reads a row of the grid's halo, which travels meanwhile.
  template <class T, class Reduction, class Kernel, class Finish>
  void exchange_and_reduce_spans(const Grid<T>& grid, Reduction reduction, const Kernel& kernel,
                                 const Finish& finish) const {
    Exchange halos = this->new_exchange();
    this->start_exchange(halos, grid);
    reduce_spans_during(halos, reduction, kernel, finish);
  }

  /// Calls kernel(run, index) on the islands' runs in these rows. The indices start at 0.
  template <class Kernel>
  void for_each_run(Interval rows, const Kernel& kernel) const {
    using OnRuns = kernels::OnRuns<Kernel>;
    const Interval runs = region_.islands.runs_in(rows);
    for (const Range& range : flat_ranges(runs.size(), OnRuns::row_length, region_.width)) {
      if (!range.y.empty())
        this->for_each(range, OnRuns{storage_.island_runs.data() + runs.begin, kernel});
    }
  }

 private:
  template <class Reduction, class Kernel, class Finish>
  void reduce_spans_during(Exchange<Ex>& halos, Reduction reduction, const Kernel& kernel,
                           const Finish& finish) const {
    Ex& ex = this->executor();
    Range range = spans();
    if (!this->partition().is_shared()) return reduce_then(ex, range, reduction, kernel, finish);
    std::vector<double> rows(this->height());
    this->overlap(halos, 1, range.y, [&](Interval part) {
      range.y = part;
      ex.reduce_rows(range, reduction, kernel, rows.data() + part.begin);
    });
    this->partition().all_gather(rows.data(), sizeof(double));
    finish_with(ex, finish, fold_in_lanes(rows, reduction));
  }

  const Region& region_;
  const DeviceSets& sets_;
  const Decomposition& decomposition_;
  DomainStorage storage_;
};

}  // namespace weft::poisson
