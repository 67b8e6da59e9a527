// The curves between a picture's stored values and those that the equation takes. White is 1.
#pragma once

#include <weft/sdk/range.hpp>

#include <cmath>
#include <cstdint>

namespace weft::poisson {

enum class Curve : std::uint8_t { none, srgb, logarithm };

/// The logarithm of a value is taken after this is added, so that black has one.
inline constexpr double logarithm_offset = 1.0 / 255;

/// sRGB's transfer function (IEC 61966-2-1). Its straight part goes on below 0. exp() and log()
/// take less time and less code than pow().
struct Srgb {
  static constexpr double steepest_slope = 12.92;

  WEFT_KERNEL static double to_light(double value) {
    return value <= 0.04045 ? value / steepest_slope
                            : std::exp(2.4 * std::log((value + 0.055) / 1.055));
  }
  WEFT_KERNEL static double from_light(double light) {
    return light <= 0.04045 / steepest_slope ? light * steepest_slope
                                             : 1.055 * std::exp(std::log(light) / 2.4) - 0.055;
  }
};

}  // namespace weft::poisson
