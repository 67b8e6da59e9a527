// Reads and writes JPEG files with libjpeg-turbo. The attribute `jpeg` keeps what a new file takes
// over from a JPEG input: the `sampling` of luma, across and down, the `quality`, and in
// hexadecimal its `comment` and its `iptc` data.
#pragma once

#include <cstdio>  // jpeglib.h needs it first.

#include <jpeglib.h>

#include "image/image.hpp"

namespace weft::formats {

/// What the bodies of the APP1 segments for EXIF and XMP start with.
inline constexpr std::string_view exif_prefix("Exif\0\0", 6);
inline constexpr std::string_view xmp_prefix("http://ns.adobe.com/xap/1.0/\0", 29);

/// IPTC data is one of Photoshop's resources, which are in an APP13 segment.
inline constexpr std::string_view photoshop_prefix("Photoshop 3.0\0", 14);

/// libjpeg's text for its latest error or warning.
inline std::string latest_message(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> text{};
  jpeg->err->format_message(jpeg, text.data());
  return text.data();
}

Image decode_jpeg(std::string_view content, Purpose purpose, const FileOptions& options);
std::string encode_jpeg(const Image& image, std::string_view extension, const FileOptions& options);

}  // namespace weft::formats
