// A rank's slab of a 3-D grid: its fields, and the regions that kernels run over.
#pragma once

#include <weft/sdk/ranks/slab.hpp>

#include <flip/grid/lattice.hpp>

namespace weft::flip {

/// Ranks share the planes of z in blocks of this many. A sub-step reaches no farther, and three
/// coarser grids still divide where the finest does.
inline constexpr Index block_planes = 8;

/// In cells along each axis, whatever the pressure has done to the speed. With the widest stencil
/// that stays within a block of planes.
inline constexpr float longest_move = block_planes - 2;

template <class T>
struct Cells {
  Grid<T> grid;
  T* data = nullptr;  ///< For Lattice::index().
};

/// Spans, and their copy that kernels see.
struct Region {
  Spans spans;
  Buffer<Interval> uploaded;
  Interval xs, lines;  ///< That hold them all.
};

template <class T>
struct ClearCell {
  Lattice lattice;
  T* data;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    data[lattice.index(x, line)] = T{};
  }
};

/// The least interval that holds all.
struct Hull {
  using Value = Interval;
  WEFT_KERNEL Interval operator()(Interval a, Interval b) const { return a | b; }
};

template <Executor Ex>
class Volume {
 public:
  Volume(Ex& ex, std::array<int, 3> cells, Partition partition, Index halo)
      : slab_(ex, cells[0], std::move(partition), halo),
        lattice_{cells, round_up(cells[1], 2), Grid<float>::pitch_for(cells[0]),
                 slab_.rows().begin - halo} {}

  [[nodiscard]] Ex& executor() const { return slab_.executor(); }
  [[nodiscard]] const Slab<Ex>& slab() const { return slab_; }
  [[nodiscard]] const Lattice& lattice() const { return lattice_; }
  [[nodiscard]] Interval planes() const { return slab_.rows(); }
  [[nodiscard]] Interval lines_of(Interval planes) const {
    return {planes.begin * lattice_.lines, planes.end * lattice_.lines};
  }
  [[nodiscard]] Index stored_cells() const {
    return planes().grown(slab_.halo()).size() * lattice_.stride(2);
  }

  /// Zeros.
  template <class T>
  [[nodiscard]] Cells<T> field() const {
    Grid<T> grid = slab_.template grid<T>(lattice_.lines);
    grid.zero(executor());
    T* const data = planes().empty() ? nullptr : grid.row(lattice_.first_plane);
    return {std::move(grid), data};
  }

  template <class T>
  void exchange(const Cells<T>& field, Index depth = 1) const {
    slab_.exchange(field.grid, depth);
  }

  [[nodiscard]] Region region(Spans spans) const {
    Region region{std::move(spans), {}, {}, {}};
    region.uploaded = upload(executor(), region.spans);
    for (Index line = 0; const Interval span : region.spans) {
      region.xs = region.xs | span;
      if (!span.empty()) region.lines = region.lines | Interval{line, line + 1};
      ++line;
    }
    return region;
  }

  [[nodiscard]] Range range(const Region& region, Interval planes) const {
    const Interval lines = region.lines & lines_of(planes);
    return lines.empty() ? Range{}
                         : Range{.x = region.xs, .y = lines, .spans = region.uploaded.data()};
  }

  /// On this rank's part.
  template <class Kernel>
  void for_each(const Region& region, const Kernel& kernel, Index cost = 1) const {
    Range own = range(region, planes());
    own.cost = cost;
    executor().for_each(own, kernel);
  }

  template <class... T>
  void clear(const Region& region, const Cells<T>&... fields) const {
    (for_each(region, ClearCell<T>{lattice_, fields.data}), ...);
  }

  /// Over all ranks, and in an order that does not depend on them.
  template <class Reduction, class Kernel>
  auto reduce(const Region& region, Reduction reduction, const Kernel& kernel) const {
    const Range own = range(region, planes());
    const auto by_line = reduce_rows(executor(), own, reduction, kernel);
    std::vector<typename Reduction::Value> by_plane(slab_.height());
    for (Index z = planes().begin; z < planes().end; ++z) {
      const Interval lines = (lines_of({z, z + 1}) & own.y).shifted(-own.y.begin);
      if (!lines.empty())
        by_plane[z] =
            fold<Reduction>(std::span(by_line).subspan(lines.begin, lines.size()), reduction);
    }
    slab_.partition().all_gather(by_plane.data(), sizeof by_plane[0]);
    return fold<Reduction>(by_plane, reduction);
  }

  /// Of the intervals that the kernel returns in each line, on all ranks.
  template <class Kernel>
  [[nodiscard]] Spans hulls(const Region& region, const Kernel& kernel) const {
    Spans spans = no_spans();
    const Range own = range(region, planes());
    executor().reduce_rows(own, Hull{}, kernel, spans.data() + own.y.begin);
    complete(spans);
    return spans;
  }

  [[nodiscard]] Spans no_spans() const { return Spans(slab_.height() * lattice_.lines); }

  /// Adds the other ranks' spans.
  void complete(Spans& spans) const {
    slab_.partition().all_gather(spans.data(), lattice_.lines * sizeof(Interval));
  }

 private:
  Slab<Ex> slab_;
  Lattice lattice_;
};

}  // namespace weft::flip
