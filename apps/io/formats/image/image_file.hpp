// Image files. What a format cannot hold is refused, unless the user accepts the loss.
#pragma once

#include "files/files.hpp"
#include "formats/image/container/container.hpp"
#include "formats/image/image_codec.hpp"

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace weft::formats {

struct ImageFormat {
  std::string_view extension;
  Signature signature;
  int least_bits, most_bits;  ///< 8 and 16 are integers; 32 and 64 are floats.
  int least_channels, most_channels;

  [[nodiscard]] bool is_tiff() const { return signature == Signature::tiff; }
  [[nodiscard]] bool is_netpbm() const { return signature == Signature::netpbm; }
  [[nodiscard]] bool holds_floats() const { return most_bits > 16; }
};

/// The formats that can be written. PFM is left out, because OpenCV writes it through a file in
/// /tmp and does not notice when that is full.
inline constexpr auto image_formats = std::to_array<ImageFormat>({
    {".png", Signature::png, 8, 16, 1, 4},
    {".jpg", Signature::jpeg, 8, 8, 1, 3},
    {".jpeg", Signature::jpeg, 8, 8, 1, 3},
    {".tif", Signature::tiff, 8, 64, 1, 4},
    {".tiff", Signature::tiff, 8, 64, 1, 4},
    {".webp", Signature::webp, 8, 8, 1, 4},
    {".bmp", Signature::bmp, 8, 8, 1, 3},
    {".pgm", Signature::netpbm, 8, 16, 1, 1},
    {".ppm", Signature::netpbm, 8, 16, 3, 3},
    {".pnm", Signature::netpbm, 8, 16, 1, 3},
    {".exr", Signature::exr, 32, 32, 1, 4},
});

/// The format with that lower-case extension, or null.
const ImageFormat* find_image_format(std::string_view extension);

/// Throws InputError if the extension names no image format.
const ImageFormat& image_format_for(const std::filesystem::path& path);

struct DecodedImage : Image {
  Container container;
};

/// Decodes an image, and applies its EXIF orientation. The errors of this and encode_image() do not
/// name the file.
DecodedImage decode_image(std::string content, Decoding decoding, const FileOptions& options);

/// Floats have white at 1, or where `options.range` says. If `has_fourth_band`, a fourth channel is
/// not alpha.
std::string encode_image(const Tensor& pixels, const ImageFormat& format,
                         const FileOptions& options, bool has_fourth_band = false);

/// A copy in floats, with the colours mapped from one range to the other, and alpha from 0 to 1.
/// `opaque` is the alpha that stands for 1; if it is not given, the picture's own alpha decides.
OwnedData rescale_picture(const Tensor& pixels, ValueRange from, ValueRange to,
                          std::optional<double> opaque = {});

/// Reads an image in the format that its content shows. Throws InputError with the cause.
DecodedImage read_image(const std::filesystem::path& path, Decoding decoding,
                        const FileOptions& options);

}  // namespace weft::formats
