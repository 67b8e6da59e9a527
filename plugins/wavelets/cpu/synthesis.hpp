// Synthesis on rolling lines: analysis.hpp backwards. A pair of the signal's rows pulls the rows of
// the approximation that it needs from the next coarser level.
#pragma once

#include <wavelets/cpu/line.hpp>
#include <wavelets/cpu/ring.hpp>

#include <optional>

namespace weft::wavelets::cpu {

template <class T>
class RollingSynthesis {
 public:
  explicit RollingSynthesis(const Job<T>& job)
      : job_(job),
        line_(job),
        middle_(job, job.middle_size()),
        unwanted_(job.arena, 1, job.levels[0].slice_size(0)) {
    for (const Level& level : job.levels) {
      const Index size = level.slice_size(0);
      stages_.push_back({Ring<T>(job, size), Rows<T>(job.arena, 2, stages_.empty() ? 0 : size)});
    }
  }

  /// `rows` are the signal's.
  void run(Index batch, Interval rows) {
    batch_ = batch;
    for (Stage& stage : stages_) {
      stage.ring.forget();
      stage.pair.reset();
    }
    for_each_pair(
        job_.levels[0].axes[0], rows, [&](Index n) { return job_.signal(batch, n); },
        [&](Index p, Target<T> first, Target<T> second) { merge_pair(0, p, first, second); });
  }

 private:
  struct Stage {
    Ring<T> ring;  // Rows 2k and 2k + 1 are low[k] and high[k], merged along the other axes.
    Rows<T> made;
    std::optional<Index> pair{};  // That `made` holds.
  };

  /// One row of a level's bands.
  struct Row {
    const Level& level;
    View approximation;
  };

  [[nodiscard]] const T* band(const Row& row, int key, const Place& place) const {
    return job_.at(key > 0 ? row.level.bands[key] : row.approximation, place).data;
  }

  template <class Where, class Merge>
  void for_each_pair(const Axis& axis, Interval samples, const Where& where, const Merge& merge) {
    const auto target = [&](Index n) {
      return samples.contains(n) ? where(n) : Target<T>{unwanted_[0]};
    };
    const Interval pairs = axis.pairs_for(samples);
    for (Index p = pairs.begin; p < pairs.end; ++p) {
      merge(p, target(axis.first_of_pair(p)), target(axis.first_of_pair(p) + 1));
    }
  }

  /// Row k of level l. Its approximation lasts until the next is asked for.
  Row row_of(int l, Index k) {
    const View& approximation = job_.levels[l].bands[0];
    if (l + 1 == job_.depth()) return {job_.levels[l], approximation};
    const Axis& axis = job_.levels[l + 1].axes[0];
    Stage& coarser = stages_[l + 1];
    const Index p = axis.pairs_for({k, k + 1}).begin;
    if (std::exchange(coarser.pair, p) != p)
      merge_pair(l + 1, p, {coarser.made[0]}, {coarser.made[1]});
    return {job_.levels[l], approximation.row_at(coarser.made[k - axis.first_of_pair(p)])};
  }

  void merge_pair(int l, Index p, Target<T> first, Target<T> second) {
    const Level& level = job_.levels[l];
    if (job_.has_blocks(level)) {
      const Row row = row_of(l, p);
      const Place place{{batch_}, {p}};
      const std::array bands{band(row, 0, place), band(row, 1, place), band(row, 2, place),
                             band(row, 3, place)};
      job_.vectors.merge_blocks(job_.filter, bands.data(), level.axes[1].lows, first, second);
      return;
    }
    const T* const* window = stages_[l].ring.window(2 * p, [&](Index i, T* memory) {
      const int high = static_cast<int>(i & 1);
      const Index k = level.axes[0].coefficient(i >> 1, high != 0);
      const Row row = high != 0 ? Row{level, {}} : row_of(l, k);
      const Place place{{batch_}, {k}};
      if (level.rank == 1) {
        std::copy_n(band(row, high, place), level.inner, memory);
      } else {
        merge_slice(row, 1, high, place, memory);
      }
      return memory;
    });
    expect_row(level, level.axes[0].coefficients_for({p, p + 1}).end);
    job_.vectors.across(job_.filter, window, level.slice_size(0), first, second, line_.upcoming);
  }

  void expect_row(const Level& level, Index k) {
    if (!job_.streams || !level.is_planar() || k >= level.axes[0].highs) return;
    const auto detail = [&](int key) {
      return band({level, {}}, key, {{batch_}, {greater<Index>(k, 0)}});
    };
    line_.upcoming = {{detail(1), detail(2), detail(3)}, 3, {0, level.axes[1].highs * level.inner}};
  }

  /// Along axis a and those after it, into what the axes before it know as `key`.
  void merge_slice(const Row& row, int a, int key, Place place, T* slice) {
    const Axis& axis = row.level.axes[a];
    const Index size = row.level.slice_size(a);
    for (Index& batch = place.batch[a]; batch < row.level.batches[a]; ++batch) {
      const auto sample = [&](Index n) {
        return Target<T>{slice + (batch * axis.samples + n) * size};
      };
      if (a + 1 == row.level.rank) {
        const std::array bands{band(row, 2 * key, place), band(row, 2 * key + 1, place)};
        line_.merge(
            axis, {0, axis.samples},
            [&](Index k, bool high) { return bands[high ? 1 : 0] + k * size; }, sample(0));
        continue;
      }
      const auto half = [&](Index i, T* memory) {
        Place at = place;
        at.along[a] = axis.coefficient(i >> 1, (i & 1) != 0);
        merge_slice(row, a + 1, 2 * key + static_cast<int>(i & 1), at, memory);
        return memory;
      };
      middle_.forget();
      for_each_pair(axis, {0, axis.samples}, sample,
                    [&](Index p, Target<T> first, Target<T> second) {
                      job_.vectors.across(job_.filter, middle_.window(2 * p, half), size, first,
                                          second, line_.upcoming);
                    });
    }
  }

  const Job<T>& job_;
  Line<T> line_;    // For the last of several.
  Ring<T> middle_;  // For the second of three axes.
  std::vector<Stage> stages_;
  Rows<T> unwanted_;
  Index batch_ = 0;
};

}  // namespace weft::wavelets::cpu
