// Wavelet transforms by direct convolution, in float64. They share no code with Weft's.
#pragma once

#include <weft/value.hpp>

#include "check/support/array.hpp"

namespace weft::oracle {

struct Wavelet {
  using Taps = std::vector<double>;

  Taps dec_lo, dec_hi, rec_lo, rec_hi;  ///< Empty filters mean JPEG 2000's 5/3 wavelet.
  std::string mode = "symmetric";
  int levels = 1;
  std::vector<int> axes{};  ///< Ascending.
  std::string name{};       ///< Empty unless Weft knows the filters by a name.

  static Wavelet haar();
  static Wavelet db2();

  /// Filters that do not undo each other, so that no error can cancel.
  static Wavelet random(test::Random& random, int taps);

  /// The options that ask `dwt` for this transform.
  [[nodiscard]] Options options() const;
};

test::Arrays decompose(const test::Array& signal, const Wavelet& wavelet);
test::Array reconstruct(const test::Arrays& bands, const Wavelet& wavelet,
                        const test::Shape& shape);

/// As pywt.coeffs_to_array.
test::Array pack(const test::Arrays& bands, const Wavelet& wavelet);

/// As skimage.restoration.denoise_wavelet, on a float signal with no channels.
test::Array denoise(const test::Array& signal, const Wavelet& wavelet, const std::string& method,
                    const std::string& threshold);

/// As numpy.roll.
test::Array rolled(const test::Array& array, int axis, Index shift);

}  // namespace weft::oracle
