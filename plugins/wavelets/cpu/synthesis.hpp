// Line-based synthesis, the reverse of analysis.hpp. A pair of the signal's rows pulls the rows of
// the approximation that it needs from the next coarser level.
#pragma once

#include <wavelets/cpu/line.hpp>
#include <wavelets/cpu/ring_buffer.hpp>

#include <optional>

namespace weft::wavelets::cpu {

template <class T>
class LineBasedSynthesis {
 public:
  [[gnu::cold]] explicit LineBasedSynthesis(const PassContext<T>& pass)
      : pass_(pass),
        line_(pass, prefetch_),
        middle_(pass, pass.middle_size()),
        discarded_(pass.arena, 1, pass.levels[0].slice_size(0)) {
    for (const Level& level : pass.levels) {
      const Index size = level.slice_size(0);
      stages_.push_back(
          {RingBuffer<T>(pass, size), ScratchRows<T>(pass.arena, 2, stages_.empty() ? 0 : size)});
    }
  }

  /// `rows` are the signal's.
  void run(Index batch, Interval rows) {
    batch_ = batch;
    for (Stage& stage : stages_) {
      stage.ring.reset();
      stage.pair.reset();
    }
    for_each_pair(
        pass_.levels[0].axes[0], rows, [&](Index n) { return pass_.signal(batch, n); },
        [&](Index p, Destination<T> first, Destination<T> second) {
          synthesise_pair(0, p, first, second);
        });
  }

 private:
  struct Stage {
    RingBuffer<T>
        ring;  // Rows 2k and 2k + 1 are low[k] and high[k], synthesised along the other axes.
    ScratchRows<T> made;
    std::optional<Index> pair{};  // The pair of rows that `made` holds.
  };

  /// One row of a level's bands.
  struct Row {
    const Level& level;
    BandView approximation;
  };

  [[nodiscard]] const T* band(const Row& row, int key, const BandIndex& place) const {
    return pass_.at(key > 0 ? row.level.bands[key] : row.approximation, place).data;
  }

  template <class Where, class Synthesise>
  void for_each_pair(const Axis& axis, Interval samples, const Where& where,
                     const Synthesise& synthesise) {
    const auto target = [&](Index n) {
      return samples.contains(n) ? where(n) : Destination<T>{discarded_[0]};
    };
    const Interval pairs = axis.pairs_for(samples);
    for (Index p = pairs.begin; p < pairs.end; ++p) {
      synthesise(p, target(axis.first_of_pair(p)), target(axis.first_of_pair(p) + 1));
    }
  }

  /// Row k of level l. Its approximation is valid until the next row is asked for.
  Row row_of(int l, Index k) {
    const BandView& approximation = pass_.levels[l].bands[0];
    if (l + 1 == pass_.depth()) return {pass_.levels[l], approximation};
    const Axis& axis = pass_.levels[l + 1].axes[0];
    Stage& coarser = stages_[l + 1];
    const Index p = axis.pairs_for({k, k + 1}).begin;
    if (std::exchange(coarser.pair, p) != p)
      synthesise_pair(l + 1, p, {coarser.made[0]}, {coarser.made[1]});
    return {pass_.levels[l], approximation.row_at(coarser.made[k - axis.first_of_pair(p)])};
  }

  void synthesise_pair(int l, Index p, Destination<T> first, Destination<T> second) {
    const Level& level = pass_.levels[l];
    if (pass_.has_blocks(level)) {
      const Row row = row_of(l, p);
      const BandIndex place{{batch_}, {p}};
      const std::array bands{band(row, 0, place), band(row, 1, place), band(row, 2, place),
                             band(row, 3, place)};
      pass_.loops.synthesise_blocks(pass_.filter, bands.data(), level.axes[1].lows, first, second);
      return;
    }
    prefetch_row(l, level.axes[0].coefficients_for({p, p + 1}).end);
    const T* const* window = stages_[l].ring.window(2 * p, [&](Index i, T* memory) {
      const int high = static_cast<int>(i & 1);
      const Index k = level.axes[0].coefficient(i >> 1, high != 0);
      const Row row = high != 0 ? Row{level, {}} : row_of(l, k);
      const BandIndex place{{batch_}, {k}};
      if (level.rank == 1) {
        std::copy_n(band(row, high, place), level.inner, memory);
      } else {
        synthesise_slice(row, 1, high, place, memory);
      }
      return memory;
    });
    pass_.loops.filter_rows(pass_.filter, window, level.slice_size(0), first, second, prefetch_);
  }

  /// The approximation is in memory only at the coarsest level.
  void prefetch_row(int l, Index k) {
    const Level& level = pass_.levels[l];
    if (!pass_.prefetches || !level.is_planar() || k < 0 || k >= level.axes[0].highs) return;
    for (int key = l + 1 == pass_.depth() ? 0 : 1; key < 4; ++key) {
      prefetch_.add(pass_.at(level.bands[key], {{batch_}, {k}}).data,
                    level.axes[1].highs * level.inner);
    }
  }

  /// Synthesises along axis `a` and the axes after it. The result is the band `key` of the axes
  /// before it.
  void synthesise_slice(const Row& row, int a, int key, BandIndex place, T* slice) {
    const Axis& axis = row.level.axes[a];
    const Index size = row.level.slice_size(a);
    for (Index& batch = place.batch[a]; batch < row.level.batches[a]; ++batch) {
      const auto sample = [&](Index n) {
        return Destination<T>{slice + (batch * axis.samples + n) * size};
      };
      if (a + 1 == row.level.rank) {
        const std::array bands{band(row, 2 * key, place), band(row, 2 * key + 1, place)};
        line_.synthesise(
            axis, {0, axis.samples},
            [&](Index k, bool high) { return bands[high ? 1 : 0] + k * size; }, sample(0));
        continue;
      }
      const auto half = [&](Index i, T* memory) {
        BandIndex at = place;
        at.along[a] = axis.coefficient(i >> 1, (i & 1) != 0);
        synthesise_slice(row, a + 1, 2 * key + static_cast<int>(i & 1), at, memory);
        return memory;
      };
      middle_.reset();
      for_each_pair(axis, {0, axis.samples}, sample,
                    [&](Index p, Destination<T> first, Destination<T> second) {
                      pass_.loops.filter_rows(pass_.filter, middle_.window(2 * p, half), size,
                                              first, second, prefetch_);
                    });
    }
  }

  const PassContext<T>& pass_;
  Prefetch<T> prefetch_;
  LineTransform<T> line_;  // Filters the last axis, if there are several.
  RingBuffer<T> middle_;   // The window on the second of three axes.
  std::vector<Stage> stages_;
  ScratchRows<T> discarded_;
  Index batch_ = 0;
};

}  // namespace weft::wavelets::cpu
