// What an image file says around its pixels, where OpenCV would not tell or would get it wrong.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::formats {

/// A file's format by its first bytes, as far as the inspection differs.
enum class Signature : std::uint8_t { none, jpeg, png, webp, tiff, netpbm, bmp, exr, hdr, other };

Signature signature_of(std::string_view content);

struct Container {
  int orientation = 1;     ///< EXIF's, from 1 to 8.
  bool has_alpha = false;  ///< Where known; some kinds of it are lost in decoding.
  bool is_premultiplied = false;
  bool has_fourth_band = false;     ///< A channel after RGB that is not alpha, such as infrared.
  Index pages = 1;                  ///< Or frames. Thumbnails do not count.
  Index readable_pages = 1;         ///< The first so many.
  int white = 0;                    ///< Of a PGM or PPM that does not use its samples' whole range.
  std::optional<double> no_data{};  ///< The value that marks a missing pixel.
  Index decoded_bytes = 0;          ///< At least, and where known.
  Index trailing_zeros = 0;         ///< Of a JPEG: the zero bytes before its end marker.
  std::string flaw{};      ///< Of a JPEG: a sign of damage that libjpeg passes over, if any.
  std::string unread{};    ///< Names the channels that the decoder passes over, if any.
  std::string metadata{};  ///< Names something that a rewritten file would lack, if any.

  void note_metadata(std::string_view what) {
    if (metadata.empty()) metadata = what;
  }
};

/// Throws Error if the file is no image, is cut short, or would be misread. Also mends what would
/// mislead the decoder, and makes `page`, counted from 0, the first of a TIFF that has it.
Container inspect(std::string& content, Index page = 0);

/// OpenCV writes a TIFF of four channels without saying what the fourth is. This says it.
void declare_fourth_channel(std::string& tiff, bool is_alpha);

/// Replaces the maxval of a PGM or PPM that OpenCV has written.
void declare_white(std::string& netpbm, Index white);

}  // namespace weft::formats
