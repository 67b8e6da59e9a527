// How FITS lays out an image. Writing one takes no library; reading is in cfitsio_codec.cpp.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "samples/array.hpp"

namespace weft::formats {

inline constexpr std::size_t fits_card = 80;
inline constexpr std::size_t fits_block = 2880;

/// Where an HDU starts and ends in its file, in bytes, and its header cards, one on each line.
struct FitsHdu {
  Index start, end;
  std::string cards;
};

/// The functions of the cfitsio module. `hdu` is a number from 0, a name, or empty for the file's
/// only science image.
struct FitsCodec {
  OwnedData (*decode)(std::string_view content, const std::string& hdu);
  FitsHdu (*locate)(std::string_view content, const std::string& hdu);
};

/// FITS has floats, unsigned bytes, and wider integers that are signed.
inline weft_dtype fits_stored_type(int bitpix) {
  const std::uint8_t integer = bitpix == 8 ? WEFT_UINT : WEFT_INT;
  return {bitpix < 0 ? std::uint8_t{WEFT_FLOAT} : integer,
          static_cast<std::uint8_t>(std::abs(bitpix)), 1};
}

/// The BZERO with which FITS stores signed bytes and wider unsigned integers.
inline double fits_sign_offset(int bits) { return bits == 8 ? -128 : std::ldexp(1, bits - 1); }

/// Writes the image, with those cards of the attribute `fits-header` that are still true. With the
/// attribute `fits-primary`, the image is an extension after an HDU that has those cards and no
/// data.
void encode_fits(const Data& data, const Sink& sink);

/// Writes the file `content` with `image` in place of the data of `hdu`. The other HDUs keep every
/// byte.
void rewrite_fits(std::string_view content, const FitsHdu& hdu, const Tensor& image,
                  const Sink& sink);

}  // namespace weft::formats
