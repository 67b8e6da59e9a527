// OpenCV gives only pixels, and no reason for a failure. This reads the rest from the header of a
// BMP, Radiance or JPEG 2000 file.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

/// What the coded pixels of JPEG 2000 start with. They may be a file of their own.
inline constexpr std::string_view jpeg_2000_codestream = "\xFF\x4F\xFF\x51";

struct ImageHeader {
  Image image;  ///< It has its pixels too if OpenCV would get them wrong.
  bool has_palette = false;
  bool needs_colour = false;  ///< Whether OpenCV would take a colour picture for a grey one.

  // These explain why OpenCV fails, if it does.
  bool looks_truncated = false;
  std::string rare_kind{};
};

ImageHeader read_image_header(std::string_view content);

}  // namespace weft::formats
