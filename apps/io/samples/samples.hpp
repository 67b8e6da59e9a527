// Converts samples from one scale to another, and decides when that loses too much.
#pragma once

#include <cstdint>

#include "samples/array.hpp"

namespace weft::formats {

/// The least and the greatest of the finite elements; 0 and 0 if there are none.
ValueRange extremes_of(const Tensor& tensor);

/// The least and the greatest integer of that type, if it uses only `bits` of its bits.
ValueRange range_of(weft_dtype dtype, int bits);

/// A dense copy in floats, with `from` mapped onto `to`. It is float32 if that can hold the tensor.
OwnedData rescaled(const Tensor& tensor, ValueRange from, ValueRange to);

/// Filtering takes a few samples slightly past the range that they came in. Clipping those is right
/// where the output has that same range.
enum class Overshoot : std::uint8_t { clipped, refused };

struct Quantized {
  OwnedData samples;
  Tensor original;   ///< It must still be valid when require_fit() is called.
  ValueRange scale;  ///< The values that became the least and the greatest integer.
  Index nans = 0;
  double worst_clipped = 0, mean_clipped = 0;  ///< As fractions of the scale.

  [[nodiscard]] bool fits(Overshoot overshoot) const;

  /// Throws InputError if it does not fit, unless the user has chosen the range or accepts the
  /// loss.
  void require_fit(Overshoot overshoot, const FileOptions& options) const;
};

/// Maps `scale` onto the integers of `dtype` with `bits` bits, rounds and clips. NaN becomes 0.
Quantized quantize(const Tensor& tensor, ValueRange scale, weft_dtype dtype, int bits,
                   int threads = 1);

}  // namespace weft::formats
