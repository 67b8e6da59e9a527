// What an image format says about itself. To add one, define a RegisteredFormat from format_of().
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "image/image.hpp"

namespace weft::formats {

struct ImageFormat {
  std::string name;
  std::vector<std::string> extensions;  ///< None if it is only read.
  Match (*recognise)(std::string_view content);
  const ImageCodec& (*codec)();

  int least_bits = 8, most_bits = 8;  ///< 8 and 16 are integers; 32 and 64 are floats.
  std::vector<Index> channels{1, 3};  ///< The numbers that it can hold, in rising order.
  bool holds_profile = false;
  bool holds_white = false;  ///< Whether it can store integers that do not fill their type.

  [[nodiscard]] bool holds_floats() const { return most_bits > 16; }
};

/// For ImageFormat::codec.
template <const CodecModule& codec_module>
const ImageCodec& codec_in() {
  return codec_module.load<ImageCodec>();
}

/// Reads with read_image(), and writes with encode_picture() or encode_array().
Format format_of(const ImageFormat& format);

}  // namespace weft::formats
