// Line-based analysis. A row of the coarsest level pulls the rows that it needs from the next finer
// level. So the signal is read once, each detail is written once, and the approximations between
// the levels never leave the cache. A row is all the elements at one index of the first axis.
#pragma once

#include <wavelets/cpu/line.hpp>
#include <wavelets/cpu/ring_buffer.hpp>

namespace weft::wavelets::cpu {

template <class T>
class LineBasedAnalysis {
 public:
  [[gnu::cold]] explicit LineBasedAnalysis(const PassContext<T>& pass)
      : pass_(pass),
        line_(pass, prefetch_),
        middle_(pass, pass.middle_size()),
        halves_{ScratchRows<T>(pass.arena, 2, pass.levels[0].slice_size(0)),
                ScratchRows<T>(pass.arena, 2, pass.middle_size())},
        quarters_(pass.arena, 4,
                  line_.shuffles() && pass.levels[0].rank > 1
                      ? line_.quarter_size(pass.levels[0].axes[pass.levels[0].rank - 1])
                      : 0) {
    for (const Level& level : pass.levels) {
      const bool is_in_place =
          rings_.empty() && !pass.converts() && only_copies(level.axes[0].mode);
      rings_.emplace_back(pass, is_in_place ? 0 : level.slice_size(0));
    }
  }

  /// `rows` are those of the coarsest level.
  void run(Index batch, Interval rows) {
    batch_ = batch;
    rows_ = rows;
    for (RingBuffer<T>& ring : rings_) ring.reset();
    const int last = pass_.depth() - 1;
    for (Index k = rows.begin; k < rows.end; ++k) {
      analyse_row(last, k, pass_.at(pass_.levels[last].bands[0], {{batch}, {k}}).data);
    }
  }

 private:
  /// The row of a level's bands that is being computed.
  struct Row {
    const Level& level;
    BandView approximation;
    bool writes_details;
  };

  [[nodiscard]] Destination<T> band(const Row& row, int key, const BandIndex& place) const {
    return key > 0 ? pass_.at(row.level.bands[key], place)
                   : Destination<T>{pass_.at(row.approximation, place).data};
  }

  [[nodiscard]] auto four_bands(const Row& row, int key, const BandIndex& place) const {
    return std::array{band(row, key, place), band(row, key + 1, place), band(row, key + 2, place),
                      band(row, key + 3, place)};
  }

  void analyse_row(int l, Index k, T* approximation) {
    const Level& level = pass_.levels[l];
    const T* const* window = rings_[l].extended_window(
        level.axes[0], k, level.slice_size(0), [&](Index i, T* memory) -> const T* {
          if (l == 0) return pass_.read(batch_, {i, i + 1}, memory);
          analyse_row(l - 1, i, memory);
          return memory;
        });
    const Row row{level, level.bands[0].row_at(approximation),
                  pass_.owned_at(l, rows_).contains(k)};
    const BandIndex place{{batch_}, {k}};
    if (l == 0) prefetch_rows(level.axes[0].samples_for({k, k + 1}).end);
    if (pass_.has_blocks(level) && row.writes_details) {
      pass_.loops.analyse_blocks(pass_.filter, window, level.axes[1].lows,
                                 four_bands(row, 0, place).data());
    } else {
      analyse_window(row, 0, 0, place, window);
    }
  }

  void prefetch_rows(Index first) {
    const Level& level = pass_.levels[0];
    if (!pass_.prefetches || pass_.converts() || first < 0 || first + 2 > level.axes[0].samples)
      return;
    prefetch_.add(pass_.signal(batch_, first).data, 2 * level.slice_size(0));
  }

  /// Filters a window along axis `a`, and then the axes after it. The window holds the band `key`
  /// of the axes before it.
  void analyse_window(const Row& row, int a, int key, const BandIndex& place,
                      const T* const* window) {
    const Level& level = row.level;
    const bool has_high = row.writes_details && place.along[a] < level.axes[a].highs;
    if (a + 2 == level.rank && level.batches[a + 1] == 1 && has_high && line_.shuffles()) {
      line_.analyse_two_axes(level.axes[a + 1], window, quarters_,
                             four_bands(row, 4 * key, place).data());
      return;
    }
    const bool is_last = a + 1 == level.rank;
    const Destination<T> low = is_last ? band(row, 2 * key, place) : Destination<T>{halves_[a][0]};
    const Destination<T> high =
        is_last && has_high ? band(row, 2 * key + 1, place) : Destination<T>{halves_[a][1]};
    pass_.loops.filter_rows(pass_.filter, window, level.slice_size(a), low, high, prefetch_);
    if (is_last) return;
    analyse_slice(row, a + 1, 2 * key, place, low.data);
    if (has_high) analyse_slice(row, a + 1, 2 * key + 1, place, high.data);
  }

  void analyse_slice(const Row& row, int a, int key, BandIndex place, const T* slice) {
    const Axis& axis = row.level.axes[a];
    const Index size = row.level.slice_size(a);
    for (Index& batch = place.batch[a]; batch < row.level.batches[a]; ++batch) {
      const auto sample = [&](Index i, T* /*memory*/ = nullptr) {
        return slice + (batch * axis.samples + i) * size;
      };
      if (a + 1 == row.level.rank) {
        line_.analyse(axis, {0, axis.lows}, sample, band(row, 2 * key, place),
                      band(row, 2 * key + 1, place), {0, row.writes_details ? axis.highs : 0});
        continue;
      }
      middle_.reset();
      for (BandIndex at = place; at.along[a] < axis.lows; ++at.along[a]) {
        analyse_window(row, a, key, at, middle_.extended_window(axis, at.along[a], size, sample));
      }
    }
  }

  const PassContext<T>& pass_;
  Prefetch<T> prefetch_;
  LineTransform<T> line_;             // Filters the last axis, if there are several.
  RingBuffer<T> middle_;              // The window on the second of three axes.
  std::vector<RingBuffer<T>> rings_;  // Each level's window on the first axis.
  std::array<ScratchRows<T>, 2> halves_;
  ScratchRows<T> quarters_;
  Index batch_ = 0;
  Interval rows_;
};

}  // namespace weft::wavelets::cpu
