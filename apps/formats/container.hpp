// What an image file says around its pixels, where OpenCV would not tell or would get it wrong.
#pragma once

#include <string>
#include <string_view>

namespace weft::formats {

struct Container {
  int orientation = 1;     ///< EXIF's, from 1 to 8.
  bool has_alpha = false;  ///< Where known; some kinds of it are lost in decoding.
  bool is_premultiplied = false;
  bool has_more_pages = false;
  int white = 0;  ///< Of a PGM or PPM that does not use its samples' whole range.
};

/// By its first bytes.
bool is_image(std::string_view content);

/// Throws Error if the file is no image, is cut short, or would be misread. Also rewrites the tags
/// of a TIFF that would make the decoder alter its pixels.
Container inspect(std::string& content);

/// OpenCV writes an RGBA TIFF without saying that the fourth channel is alpha. This says so.
void declare_alpha(std::string& tiff);

}  // namespace weft::formats
