// Floats of 8 and 16 bits, which Weft reads as float32.
#pragma once

#include <cstdint>

#include "samples/array.hpp"

namespace weft::formats {

/// Which bit patterns are not finite numbers.
enum class NonFinite : std::uint8_t {
  ieee,           ///< Those with the highest exponent.
  all_ones,       ///< NaN has every bit of the exponent and the fraction set.
  negative_zero,  ///< NaN takes the place of -0.
};

/// From the highest bit down: a sign, the exponent and the fraction. A type with no fraction has no
/// sign and no zero either, and holds only powers of two.
struct SmallFloat {
  unsigned exponent_bits, fraction_bits;
  int bias;
  NonFinite non_finite = NonFinite::ieee;

  /// The unsigned integer of the same size.
  [[nodiscard]] weft_dtype storage() const {
    return exponent_bits + fraction_bits > 8 ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
  }
};

inline constexpr SmallFloat ieee_half{5, 10, 15};

/// Converts dense bit patterns, of the type's storage(), into float32 in `owner`. It is exact.
Tensor widen_floats(const Tensor& patterns, SmallFloat type, OwnedData& owner);

}  // namespace weft::formats
