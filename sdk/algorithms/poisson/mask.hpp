// Reads a mask as its maker meant it.
#pragma once

#include <weft/sdk/context.hpp>

#include <algorithms/poisson/picture.hpp>

#include <cstdint>
#include <functional>
#include <limits>

namespace weft::poisson {

/// The pixels whose level and alpha both lie in a band.
struct PixelFilter {
  enum class Level : std::uint8_t { none, brightest_colour, darkest_colour, alpha };

  struct Band {
    static constexpr float unbounded = std::numeric_limits<float>::infinity();
    float least = -unbounded, most = unbounded;

    /// A NaN passes, so that a census finds it.
    [[nodiscard]] WEFT_KERNEL bool holds(float value) const {
      return !(value < least) && !(value > most);
    }
  };

  Level level = Level::none;
  Band levels{};
  bool tests_alpha = false;
  Band alphas{};

  template <class T>
  [[nodiscard]] WEFT_KERNEL float level_at(const Pixels<T>& mask, Index x, Index y) const {
    if (level == Level::none) return 0;
    if (level == Level::alpha) return static_cast<float>(mask(x, y, mask.channels - 1));
    const T r = mask(x, y, 0);
    if (mask.channels < 3) return static_cast<float>(r);
    const T g = mask(x, y, 1);
    const T b = mask(x, y, 2);
    return static_cast<float>(level == Level::brightest_colour ? greater(r, greater(g, b))
                                                               : lesser(r, lesser(g, b)));
  }

  template <class T>
  [[nodiscard]] WEFT_KERNEL bool passes(const Pixels<T>& mask, Index x, Index y) const {
    return levels.holds(level_at(mask, x, y)) &&
           (!tests_alpha || alphas.holds(static_cast<float>(mask(x, y, mask.channels - 1))));
  }
};

/// Of the levels of the pixels that pass a filter.
struct Census {
  struct Value {
    Index count = 0;
    float lowest = PixelFilter::Band::unbounded, highest = 0;
    bool has_nan = false;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    return {a.count + b.count, lesser(a.lowest, b.lowest), greater(a.highest, b.highest),
            a.has_nan || b.has_nan};
  }
};

namespace kernels {

template <class T>
struct TakeCensus {
  Pixels<T> mask;
  PixelFilter filter;

  WEFT_KERNEL Census::Value operator()(Index x, Index y, Index /*plane*/) const {
    if (!filter.passes(mask, x, y)) return {};
    const float level = filter.level_at(mask, x, y);
    return {1, level, level, std::is_floating_point_v<T> && is_nan(level)};
  }
};

}  // namespace kernels

using TakeCensus = std::function<Census::Value(const PixelFilter&)>;

// Both throw InputError if nothing is selected.

PixelFilter read_mask(bool has_alpha, const TakeCensus& census, const Context& context);

/// For a source that is its own mask.
PixelFilter read_alpha(const TakeCensus& census);

/// Whether the colours under the transparent pixels have been wiped, as many programs do on saving.
bool hidden_colours_are_erased(const TakeCensus& census);

}  // namespace weft::poisson
