// A picture as its file holds it, and the functions with which a codec reads and writes one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "samples/array.hpp"

namespace weft::formats {

/// What a photo says besides its pixels. Each part may be empty.
struct Metadata {
  std::string profile{};  ///< An ICC profile.
  std::string exif{};     ///< From its TIFF header on, without JPEG's prefix "Exif".
  std::string xmp{};
  std::optional<std::array<double, 2>> dpi{};  ///< Across, and down.

  /// Some programs keep JPEG's prefix in the EXIF data of other formats.
  void drop_exif_prefix() {
    if (exif.starts_with("Exif")) exif.erase(0, 6);
  }
};

/// What the last channel is.
enum class Alpha : std::uint8_t { none, straight, premultiplied };

/// `tensor` is dense, and is rows x columns x channels with red first. It may be a view of the
/// file. `attributes` may hold a table, named after the format, of what only that format can keep.
struct Image : OwnedData {
  Metadata metadata{};
  Alpha alpha = Alpha::none;
  std::optional<Index> white{};  ///< Of integers that do not fill their type; 1 for linear floats.

  // Only a decoder sets these.
  bool is_stack = false;  ///< Whether `tensor` has the pages on a further, first axis.
  bool is_cmyk = false;   ///< Whether the first four channels are inks, with 0 for no ink.
  std::optional<int> orientation{};  ///< From 1 to 8, if the one in the EXIF data does not count.
  Index pages = 1;                   ///< Pages or frames in the whole file, without thumbnails.
  std::optional<double> no_data{};   ///< The value that marks a missing pixel.
  OwnedData validity{};  ///< Optional: rows x columns x 1 of uint8, with 0 for a missing pixel.
  bool shows_true_black = false;  ///< Whether the file holds booleans, and `tensor` has 0 for true.
  bool keeps_original = false;    ///< As in Decoded.
  std::string unkept{};  ///< Names something that a rewritten file would lack, as "its comment".

  /// Does nothing if `samples` own no memory, since they are then a view of the present ones.
  void replace_samples(OwnedData samples) {
    if (samples.memory.empty()) return;
    tensor = samples.tensor;
    memory = std::move(samples.memory);
  }

  void note_unkept(std::string_view what) {
    if (unkept.empty()) unkept = what;
  }
};

enum class Purpose : std::uint8_t {
  picture,      ///< One page of uint8, uint16 or floats.
  array,        ///< Samples of any type, and all the pages if they make a volume.
  labels,       ///< Like `array`, but one page, and a palette's indices instead of its colours.
  description,  ///< Only `pages` and `unkept` are used, so the decoder may skip the pixels.
};

/// Both functions throw errors whose message can follow the file's name. They print nothing, change
/// no global state, and may run on several threads at once.
struct ImageCodec {
  Image (*decode)(std::string_view content, Purpose purpose, const FileOptions& options);

  /// The image has a type and a number of channels that the format's ImageFormat allows, and
  /// straight alpha. `extension` is in lower case, with its dot.
  std::string (*encode)(const Image& image, std::string_view extension, const FileOptions& options);
};

/// Throws Error unless the file has one page, or `options.page` picks one of the first `readable`.
/// `noun` is "pages" or "frames".
void require_page(Index pages, Index readable, const char* noun, const FileOptions& options);

/// Throws Error for an empty picture, or one beyond 2^30 pixels or 2^20 on a side.
void require_picture_size(Index rows, Index columns);

}  // namespace weft::formats
