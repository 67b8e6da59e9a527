// Reads the structure and the metadata of an image file, which OpenCV does not report or gets
// wrong.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weft::formats {

/// The format that a file's first bytes show.
enum class Signature : std::uint8_t { none, jpeg, png, webp, tiff, netpbm, bmp, exr, hdr, other };

Signature signature_of(std::string_view content);

struct Container {
  int orientation = 1;     ///< EXIF's, from 1 to 8.
  bool has_alpha = false;  ///< If known. Decoding loses some kinds of alpha.
  bool is_premultiplied = false;
  bool has_fourth_band = false;  ///< A channel after RGB that is not alpha, such as infrared.
  Index pages = 1;               ///< Pages or frames, without thumbnails.
  Index readable_pages = 1;      ///< How many of the first pages can be decoded.
  int white = 0;                 ///< The maxval of a PGM or PPM, if it is not the type's maximum.
  std::optional<double> no_data{};  ///< The value that marks a missing pixel.
  Index decoded_bytes = 0;          ///< A lower bound, or 0 if it is unknown.
  Index trailing_zeros = 0;         ///< The zero bytes before a JPEG's end marker.
  std::string flaw{};               ///< A sign of damage in a JPEG that libjpeg ignores, if any.
  std::string unread{};             ///< Names the channels that the decoder passes over, if any.
  std::string metadata{};           ///< Names something that a rewritten file would lack, if any.

  void note_metadata(std::string_view what) {
    if (metadata.empty()) metadata = what;
  }
};

/// Throws Error if the file is not an image, is truncated, or would be misread. It also repairs
/// what would mislead the decoder, and makes `page`, counted from 0, the first page of a TIFF.
Container inspect(std::string& content, Index page = 0);

/// Declares whether the fourth channel of a TIFF is alpha, which OpenCV leaves open.
void declare_fourth_channel(std::string& tiff, bool is_alpha);

/// Replaces the maxval of a PGM or PPM that OpenCV has written.
void declare_white(std::string& netpbm, Index white);

}  // namespace weft::formats
