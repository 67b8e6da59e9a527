// The functions of the module that holds OpenCV's image codecs.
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
  samples,   ///< Like faithful, but unscaled, and with signed integers too.
  rgb8,      ///< Three channels of 8 bits, whatever the file has.
};

struct WEFT_EXPORT OutOfMemory : Error {
  using Error::Error;
};

/// Both functions throw Error with the codec's reason.
struct ImageCodec {
  /// `orientation` is EXIF's, from 1 to 8.
  Image (*decode)(const std::string& path, Decoding decoding, int orientation);

  /// First converts the pixels to `dtype` and `channels`, and scales them so that white stays
  /// white.
  std::string (*encode)(const Tensor& pixels, const std::string& extension, weft_dtype dtype,
                        int channels);
};

/// Loads the module. Throws Error with the reason if that fails.
const ImageCodec& image_codec();

}  // namespace weft::formats
