// Decides which pixels a mask selects, from statistics of its levels.
#pragma once

#include <poisson/arguments.hpp>
#include <poisson/problem/picture.hpp>

#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>

namespace weft::poisson {

/// Passes the pixels whose level and alpha both lie within bounds.
struct PixelFilter {
  enum class Level : std::uint8_t { none, brightest_colour, darkest_colour, luma, alpha };

  struct Bounds {
    static constexpr float unbounded = std::numeric_limits<float>::infinity();
    float least = -unbounded, most = unbounded;

    bool operator==(const Bounds&) const = default;

    /// A NaN passes, so that the statistics report it.
    [[nodiscard]] WEFT_KERNEL bool contains(float value) const {
      return !(value < least) && !(value > most);
    }
  };

  Level level = Level::none;
  Bounds levels{};
  bool tests_alpha = false;
  Bounds alphas{};

  bool operator==(const PixelFilter&) const = default;

  /// If it reads no pixels, the mask need not be in the executor's memory.
  [[nodiscard]] WEFT_KERNEL bool reads_pixels() const {
    return level != Level::none || tests_alpha;
  }

  template <class T>
  [[nodiscard]] WEFT_KERNEL float level_at(const Pixels<T>& mask, Index x, Index y) const {
    if (level == Level::none) return 0;
    if (level == Level::alpha) return static_cast<float>(mask(x, y, mask.channels - 1));
    const T r = mask(x, y, 0);
    if (mask.channels < 3) return static_cast<float>(r);
    const T g = mask(x, y, 1);
    const T b = mask(x, y, 2);
    if (level == Level::luma) {
      return (77 * static_cast<float>(r) + 150 * static_cast<float>(g) +
              29 * static_cast<float>(b)) /
             256;
    }
    return static_cast<float>(level == Level::brightest_colour ? greater(r, greater(g, b))
                                                               : lesser(r, lesser(g, b)));
  }

  template <class T>
  [[nodiscard]] WEFT_KERNEL bool passes(const Pixels<T>& mask, Index x, Index y) const {
    return levels.contains(level_at(mask, x, y)) &&
           (!tests_alpha || alphas.contains(static_cast<float>(mask(x, y, mask.channels - 1))));
  }
};

/// The pixels that statistics are taken over. A pixel on a plateau has the same level as its eight
/// neighbours. Regions are plateaus and the pixels at their rims, which have three such neighbours
/// and lie at a step of more than 2. A summit has no brighter neighbour. A pixel on a slope has a
/// brighter neighbour, and at most two equal ones. A local minimum is clearly darker than the
/// pixels a little way off in all eight directions.
enum class PixelSubset : std::uint8_t {
  all,
  plateaus,
  regions,
  summits,
  slopes,
  local_minima,
  border
};

/// A reduction: the count and the range of levels of the pixels that pass a filter.
struct LevelStatistics {
  struct Value {
    Index count = 0;
    float lowest = PixelFilter::Bounds::unbounded, highest = 0;
    bool has_nan = false;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    return {a.count + b.count, lesser(a.lowest, b.lowest), greater(a.highest, b.highest),
            a.has_nan || b.has_nan};
  }
};

namespace kernels {

/// Reads a mask in runs of columns. A mask is mostly flat, so a CPU tests only one pixel of a run
/// whose pixels are all equal. On a GPU a run is one pixel.
template <class T, bool has_long_runs>
struct MaskRuns {
  static constexpr Index length = has_long_runs ? 64 : 1;

  Pixels<T> pixels;

  /// A range whose x counts the runs of a row.
  static Range range_of(const Rectangle& part) {
    return {.x = {0, ceil_div(part.x.size(), length)}, .y = part.y, .cost = ceil_div(length, 4)};
  }
  WEFT_KERNEL static Interval columns_of(Index run, Interval all) {
    return all & Interval{run * length, (run + 1) * length}.shifted(all.begin);
  }

  /// Calls visit(interval) on the columns that pass the filter. The pixels of an interval are
  /// equal.
  template <class Visit>
  WEFT_KERNEL void for_each_passing(const PixelFilter& filter, Interval columns, Index y,
                                    const Visit& visit) const {
    const Index step = is_flat(filter, columns, y) ? columns.size() : 1;
    for (Index x = columns.begin; x < columns.end; x += step) {
      if (filter.passes(pixels, x, y)) visit(Interval{x, x + step});
    }
  }

  [[nodiscard]] WEFT_KERNEL bool is_flat(const PixelFilter& filter, Interval columns,
                                         Index y) const {
    if constexpr (has_long_runs) {
      return columns.size() <= 1 || !filter.reads_pixels() ||
             std::memcmp(&pixels(columns.begin, y, 0), &pixels(columns.begin + 1, y, 0),
                         (columns.size() - 1) * pixels.channels * sizeof(T)) == 0;
    } else {
      return false;
    }
  }
};

}  // namespace kernels

using MeasureLevels = std::function<LevelStatistics::Value(const PixelFilter&, PixelSubset)>;

struct MaskInfo {
  Select select;
  bool has_alpha;
  std::function<bool()> is_the_source;  ///< Compares their pixels.
};

// These two return the filter that selects the patch. They throw InputError if nothing is selected,
// or if the mask can be read in two ways.

PixelFilter read_mask(const MaskInfo& mask, const MeasureLevels& measure_anew);

/// Reads the alpha of a source that is its own mask.
PixelFilter read_alpha(const MeasureLevels& measure);

}  // namespace weft::poisson
