// The reductions that read a mask. They run on the host.
#pragma once

#include <poisson/masks/mask.hpp>

#include <cstring>

namespace weft::poisson::kernels {

/// Reads a mask in runs of columns. A mask is mostly flat, so only one pixel is tested of a run
/// whose pixels are all equal.
template <class T>
struct MaskRuns {
  static constexpr Index length = 64;

  Pixels<T> pixels;

  /// A range whose x counts the runs of a row.
  static Range range_of(const Rectangle& part) {
    return {.x = {0, ceil_div(part.x.size(), length)}, .y = part.y, .cost = length / 4};
  }
  static Interval columns_of(Index run, Interval all) {
    return all & Interval{run * length, (run + 1) * length}.shifted(all.begin);
  }

  /// Calls visit(interval) on the columns that pass the filter. The pixels of an interval are
  /// equal.
  template <class Visit>
  void for_each_passing(const PixelFilter& filter, Interval columns, Index y,
                        const Visit& visit) const {
    const Index step = is_flat(columns, y) ? columns.size() : 1;
    for (Index x = columns.begin; x < columns.end; x += step) {
      if (filter.passes(pixels, x, y)) visit(Interval{x, x + step});
    }
  }

  [[nodiscard]] bool is_flat(Interval columns, Index y) const {
    return columns.size() <= 1 ||
           std::memcmp(&pixels(columns.begin, y, 0), &pixels(columns.begin + 1, y, 0),
                       (columns.size() - 1) * pixels.channels * sizeof(T)) == 0;
  }
};

template <class T>
struct MeasureLevels {
  static constexpr bool baseline_only = true;

  MaskRuns<T> mask;
  PixelFilter filter;
  PixelSubset subset;

  [[nodiscard]] bool is_local_minimum(Index x, Index y, float level) const {
    const Rectangle& place = mask.pixels.place;
    const Index reach = 1 + lesser(place.x.size(), place.y.size()) / 96;
    if (!place.contains(x - reach, y - reach) || !place.contains(x + reach, y + reach))
      return false;
    for (Index i = 0; i < 9; ++i) {
      const float other =
          filter.level_at(mask.pixels, x + (i % 3 - 1) * reach, y + (i / 3 - 1) * reach);
      if (i != 4 && other <= level * (33.0F / 32)) return false;
    }
    return true;
  }

  /// For a pixel that is not on the border.
  [[nodiscard]] bool is_in_subset(Index x, Index y, float level) const {
    if (subset == PixelSubset::local_minima) return is_local_minimum(x, y, level);
    int equal = 0;
    float lowest = level;
    float highest = level;
    for (int i = 0; i < 9; ++i) {
      const float other = filter.level_at(mask.pixels, x + i % 3 - 1, y + i / 3 - 1);
      equal += other == level ? 1 : 0;
      lowest = lesser(lowest, other);
      highest = greater(highest, other);
    }
    if (subset == PixelSubset::plateaus) return equal == 9;
    if (subset == PixelSubset::regions) return equal == 9 || (equal > 3 && highest - lowest > 2);
    if (subset == PixelSubset::summits) return highest == level;
    return equal <= 3 && highest > level;
  }

  /// The part of `columns` in row y that is not on the mask's border.
  [[nodiscard]] Interval inner_part(Interval columns, Index y) const {
    const Rectangle& place = mask.pixels.place;
    return place.y.grown(-1).contains(y) ? columns & place.x.grown(-1) : Interval{};
  }

  [[nodiscard]] Index count_in_subset(Interval equal_pixels, Index y, float level) const {
    if (subset == PixelSubset::all) return equal_pixels.size();
    const Interval inner = inner_part(equal_pixels, y);
    if (subset == PixelSubset::border) return equal_pixels.size() - inner.size();
    Index count = 0;
    for (Index x = inner.begin; x < inner.end; ++x) count += is_in_subset(x, y, level) ? 1 : 0;
    return count;
  }

  LevelStatistics::Value operator()(Index run, Index y, Index /*plane*/) const {
    LevelStatistics::Value all;
    const Interval columns = MaskRuns<T>::columns_of(run, mask.pixels.place.x);
    if (subset == PixelSubset::border && inner_part(columns, y) == columns) return all;
    const auto include = [&](Interval equal_pixels) {
      const float level = filter.level_at(mask.pixels, equal_pixels.begin, y);
      const Index count = count_in_subset(equal_pixels, y, level);
      if (count > 0) all = LevelStatistics{}(all, {count, level, level, is_nan(level)});
    };
    mask.for_each_passing(filter, columns, y, include);
    return all;
  }
};

}  // namespace weft::poisson::kernels
