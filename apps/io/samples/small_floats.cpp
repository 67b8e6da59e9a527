#include "samples/small_floats.hpp"

#include <algorithm>
#include <cmath>

namespace weft::formats {
namespace {

float small_float_value(unsigned pattern, SmallFloat type) {
  const unsigned one = 1U << type.fraction_bits;
  const unsigned sign = one << type.exponent_bits;
  const unsigned magnitude = pattern % sign;
  if (type.non_finite == NonFinite::all_ones && magnitude == sign - 1) return NAN;
  if (type.non_finite == NonFinite::negative_zero && pattern == sign) return NAN;

  const unsigned fraction = magnitude % one;
  const bool is_subnormal = magnitude < one && type.fraction_bits > 0;
  const int exponent = static_cast<int>(magnitude / one - type.fraction_bits) - type.bias;
  float value =
      std::ldexp(static_cast<float>(is_subnormal ? 2 * fraction : one + fraction), exponent);
  if (type.non_finite == NonFinite::ieee && magnitude >= sign - one)
    value = fraction > 0 ? NAN : INFINITY;
  return pattern >= sign ? -value : value;
}

}  // namespace

Tensor widen_floats(const Tensor& patterns, SmallFloat type, OwnedData& owner) {
  const Tensor floats = owner.allocate(dtype_of<float>(), patterns.shape());
  // A table pays once there are more elements than patterns.
  const Index count = Index{1} << type.storage().bits;
  std::vector<float> table(patterns.size() > count ? count : 0);
  for (unsigned i = 0; i < table.size(); ++i) table[i] = small_float_value(i, type);
  const auto convert = [&](const auto* first) {
    std::transform(first, first + patterns.size(), floats.data<float>(), [&](unsigned pattern) {
      return table.empty() ? small_float_value(pattern, type) : table[pattern];
    });
  };
  if (patterns.holds<std::uint8_t>()) {
    convert(patterns.data<std::uint8_t>());
  } else {
    convert(patterns.data<std::uint16_t>());
  }
  return floats;
}

}  // namespace weft::formats
