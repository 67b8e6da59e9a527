// Analysis on rolling lines. A row of the coarsest level pulls the rows that it needs from the
// level before, so the signal is read once, each detail is written once, and the approximations
// between the levels never leave the cache. A row is all that lies at one index of the first axis.
#pragma once

#include <wavelets/cpu/line.hpp>
#include <wavelets/cpu/ring.hpp>

namespace weft::wavelets::cpu {

template <class T>
class RollingAnalysis {
 public:
  explicit RollingAnalysis(const Job<T>& job)
      : job_(job),
        line_(job),
        middle_(job, job.middle_size()),
        halves_{Rows<T>(job.arena, 2, job.levels[0].slice_size(0)),
                Rows<T>(job.arena, 2, job.middle_size())},
        quarters_(job.arena, 4,
                  line_.shuffles() && job.levels[0].rank > 1
                      ? line_.quarter_size(job.levels[0].axes[job.levels[0].rank - 1])
                      : 0) {
    for (const Level& level : job.levels) {
      const bool is_in_place = rings_.empty() && !job.converts() && only_copies(level.axes[0].mode);
      rings_.emplace_back(job, is_in_place ? 0 : level.slice_size(0));
    }
  }

  /// `rows` are those of the coarsest level.
  void run(Index batch, Interval rows) {
    batch_ = batch;
    rows_ = rows;
    for (Ring<T>& ring : rings_) ring.forget();
    const int last = job_.depth() - 1;
    for (Index k = rows.begin; k < rows.end; ++k) {
      split_row(last, k, job_.at(job_.levels[last].bands[0], {{batch}, {k}}).data);
    }
  }

 private:
  /// One row of a level's bands, on its way.
  struct Row {
    const Level& level;
    View approximation;
    bool writes_details;
  };

  [[nodiscard]] Target<T> band(const Row& row, int key, const Place& place) const {
    return key > 0 ? job_.at(row.level.bands[key], place)
                   : Target<T>{job_.at(row.approximation, place).data};
  }

  [[nodiscard]] auto four_bands(const Row& row, int key, const Place& place) const {
    return std::array{band(row, key, place), band(row, key + 1, place), band(row, key + 2, place),
                      band(row, key + 3, place)};
  }

  void split_row(int l, Index k, T* approximation) {
    const Level& level = job_.levels[l];
    const T* const* window = rings_[l].extended_window(
        level.axes[0], k, level.slice_size(0), [&](Index i, T* memory) -> const T* {
          if (l == 0) return job_.read(batch_, {i, i + 1}, memory);
          split_row(l - 1, i, memory);
          return memory;
        });
    const Row row{level, level.bands[0].row_at(approximation), job_.share(l, rows_).contains(k)};
    const Place place{{batch_}, {k}};
    if (l == 0) expect_rows(level.axes[0].samples_for({k, k + 1}).end);
    if (job_.has_blocks(level) && row.writes_details) {
      job_.vectors.split_blocks(job_.filter, window, level.axes[1].lows,
                                four_bands(row, 0, place).data());
    } else {
      split_window(row, 0, 0, place, window);
    }
  }

  void expect_rows(Index first) {
    const Level& level = job_.levels[0];
    if (!job_.streams || job_.converts() || first < 0 || first + 2 > level.axes[0].samples) return;
    line_.upcoming = {{job_.signal(batch_, first).data, job_.signal(batch_, first + 1).data},
                      2,
                      {0, level.slice_size(0)}};
  }

  /// Along axis a, on what the axes before it have made into `key`.
  void split_window(const Row& row, int a, int key, const Place& place, const T* const* window) {
    const Level& level = row.level;
    const bool has_high = row.writes_details && place.along[a] < level.axes[a].highs;
    if (a + 2 == level.rank && level.batches[a + 1] == 1 && has_high && line_.shuffles()) {
      line_.split_both(level.axes[a + 1], window, quarters_,
                       four_bands(row, 4 * key, place).data());
      return;
    }
    const bool is_last = a + 1 == level.rank;
    const Target<T> low = is_last ? band(row, 2 * key, place) : Target<T>{halves_[a][0]};
    const Target<T> high =
        is_last && has_high ? band(row, 2 * key + 1, place) : Target<T>{halves_[a][1]};
    job_.vectors.across(job_.filter, window, level.slice_size(a), low, high, line_.upcoming);
    if (is_last) return;
    split_slice(row, a + 1, 2 * key, place, low.data);
    if (has_high) split_slice(row, a + 1, 2 * key + 1, place, high.data);
  }

  void split_slice(const Row& row, int a, int key, Place place, const T* slice) {
    const Axis& axis = row.level.axes[a];
    const Index size = row.level.slice_size(a);
    for (Index& batch = place.batch[a]; batch < row.level.batches[a]; ++batch) {
      const auto sample = [&](Index i, T* /*memory*/ = nullptr) {
        return slice + (batch * axis.samples + i) * size;
      };
      if (a + 1 == row.level.rank) {
        line_.split(axis, {0, axis.lows}, sample, band(row, 2 * key, place),
                    band(row, 2 * key + 1, place), {0, row.writes_details ? axis.highs : 0});
        continue;
      }
      middle_.forget();
      for (Place at = place; at.along[a] < axis.lows; ++at.along[a]) {
        split_window(row, a, key, at, middle_.extended_window(axis, at.along[a], size, sample));
      }
    }
  }

  const Job<T>& job_;
  Line<T> line_;                // For the last of several.
  Ring<T> middle_;              // For the second of three.
  std::vector<Ring<T>> rings_;  // For the first axis of each level.
  std::array<Rows<T>, 2> halves_;
  Rows<T> quarters_;
  Index batch_ = 0;
  Interval rows_;
};

}  // namespace weft::wavelets::cpu
