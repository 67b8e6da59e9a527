// The reductions that read a mask. They run on the host.
#pragma once

#include <poisson/problem/region.hpp>

namespace weft::poisson::kernels {

template <class T>
using HostRuns = MaskRuns<T, true>;

template <class T>
struct MeasureLevels {
  static constexpr bool baseline_only = true;

  HostRuns<T> mask;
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
    const Interval columns = HostRuns<T>::columns_of(run, mask.pixels.place.x);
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

template <class T>
struct ReadExtent {
  static constexpr bool baseline_only = true;

  HostRuns<T> mask;
  PixelFilter selection;
  Interval columns;

  RowExtent::Value operator()(Index run, Index y, Index /*plane*/) const {
    RowExtent::Value all;
    mask.for_each_passing(selection, HostRuns<T>::columns_of(run, columns), y,
                          [&](Interval equal_pixels) {
                            all = RowExtent{}(all, {equal_pixels.size(), equal_pixels});
                          });
    return all;
  }
};

}  // namespace weft::poisson::kernels
