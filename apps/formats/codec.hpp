// The image codecs, which live in a module of their own: OpenCV's take a tenth of a second to load,
// and only a run that touches an image should pay that. The module is built with the programs and
// is no public interface.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <memory>
#include <string>

namespace weft::formats {

/// rows x columns x channels, with red first.
struct Image {
  Tensor pixels;
  std::shared_ptr<void> storage;
};

enum class Decoding : std::uint8_t {
  faithful,  ///< The file's own depth, channels and alpha.
  rgb8,      ///< Three channels of 8 bits, whatever the file has.
};

struct WEFT_EXPORT OutOfMemory : Error {
  using Error::Error;
};

/// Both functions throw Error with the codec's reason.
struct Codec {
  /// `orientation` is EXIF's, from 1 to 8.
  Image (*decode)(const std::string& path, Decoding decoding, int orientation);

  /// Converts to `dtype` and `channels` first, keeping white white.
  std::string (*encode)(const Tensor& pixels, const std::string& extension, weft_dtype dtype,
                        int channels);
};

}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::Codec weft_image_codec;
