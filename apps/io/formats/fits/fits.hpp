// How FITS lays out an image. Writing one takes no library; reading is in cfitsio_codec.cpp.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "formats/codec.hpp"

namespace weft::formats {

inline constexpr std::size_t fits_card = 80;
inline constexpr std::size_t fits_block = 2880;

/// FITS has floats, unsigned bytes, and wider integers that are signed.
inline weft_dtype fits_stored_type(int bitpix) {
  const std::uint8_t integer = bitpix == 8 ? WEFT_UINT : WEFT_INT;
  return {bitpix < 0 ? std::uint8_t{WEFT_FLOAT} : integer,
          static_cast<std::uint8_t>(std::abs(bitpix)), 1};
}

/// The BZERO with which it stores the other integers.
inline double fits_sign_offset(int bits) { return bits == 8 ? -128 : std::ldexp(1, bits - 1); }

/// The image, with those cards of the attribute `fits-header` that still hold. With the attribute
/// `fits-primary` it is an extension, after an HDU that has those cards and no data.
void encode_fits(const Data& data, const Sink& sink);

/// The file `content`, with `image` in place of the data of `hdu`. The other HDUs keep every byte.
void rewrite_fits(std::string_view content, const FitsHdu& hdu, const Tensor& image,
                  const Sink& sink);

}  // namespace weft::formats
