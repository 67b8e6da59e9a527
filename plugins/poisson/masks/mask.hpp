// Decides which pixels a mask selects, from statistics of its levels.
#pragma once

#include <poisson/arguments.hpp>
#include <poisson/masks/pixel_set.hpp>

#include <cstdint>
#include <functional>
#include <limits>

namespace weft::poisson {

/// The elements of a dense mask in host memory, in the canvas's coordinates.
template <class T>
struct Pixels {
  const T* data;
  Index channels;
  Rectangle place;

  const T& operator()(Index x, Index y, Index channel) const {
    return data[((y - place.y.begin) * place.x.size() + x - place.x.begin) * channels + channel];
  }
};

/// Passes the pixels whose level and alpha both lie within bounds.
struct PixelFilter {
  enum class Level : std::uint8_t { none, brightest_colour, darkest_colour, luma, alpha };

  struct Bounds {
    static constexpr float unbounded = std::numeric_limits<float>::infinity();
    float least = -unbounded, most = unbounded;

    bool operator==(const Bounds&) const = default;

    /// A NaN passes, so that the statistics report it.
    [[nodiscard]] bool contains(float value) const { return !(value < least) && !(value > most); }
  };

  Level level = Level::none;
  Bounds levels{};
  bool tests_alpha = false;
  Bounds alphas{};

  bool operator==(const PixelFilter&) const = default;

  template <class T>
  [[nodiscard]] float level_at(const Pixels<T>& mask, Index x, Index y) const {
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
  [[nodiscard]] bool passes(const Pixels<T>& mask, Index x, Index y) const {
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

  Value operator()(const Value& a, const Value& b) const {
    return {a.count + b.count, lesser(a.lowest, b.lowest), greater(a.highest, b.highest),
            a.has_nan || b.has_nan};
  }
};

using MeasureLevels = std::function<LevelStatistics::Value(const PixelFilter&, PixelSubset)>;

struct MaskInfo {
  Select select;
  bool has_alpha;
  std::function<bool()> is_the_source;  ///< Compares their pixels.
};

/// The mask selects nothing, or nothing that lies on the target. In a clip that is no error.
struct NothingSelected : InputError {
  using InputError::InputError;
};

/// How the levels of a soft mask become opacities.
struct Matte {
  PixelFilter filter;  ///< Passes the pixels whose opacity is above 0.
  float transparent = 0, opaque = 1;

  [[nodiscard]] float opacity(float level) const {
    return lesser(greater((level - transparent) / (opaque - transparent), 0.0F), 1.0F);
  }
};

// The next three functions say what selects the patch. They throw NothingSelected, or InputError if
// the mask can be read in two ways.

PixelFilter read_mask(const MaskInfo& mask, const MeasureLevels& measure_anew);

/// Reads the alpha of a source that is its own mask.
PixelFilter read_alpha(const MeasureLevels& measure);

/// `white` is that of the mask's type. In a frame, a peak of 1 is part of a fade, and not white.
Matte read_matte(Select select, bool has_alpha, float white, bool is_frame,
                 const MeasureLevels& measure);

}  // namespace weft::poisson
