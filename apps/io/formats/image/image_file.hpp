// Image files. What a format cannot hold is refused, unless the user accepts the loss.
#pragma once

#include "formats/codec.hpp"
#include "formats/image/container/container.hpp"
#include "files/files.hpp"

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

namespace weft::formats {

struct ImageFormat {
  std::string_view extension;
  int least_bits, most_bits;  ///< 8 and 16 are integers; 32 and 64 are floats.
  int least_channels, most_channels;

  [[nodiscard]] bool is_tiff() const { return extension.starts_with(".tif"); }
  [[nodiscard]] bool is_netpbm() const { return extension.ends_with('m'); }
  [[nodiscard]] bool holds_floats() const { return most_bits > 16; }
};

/// Those that can be written. Not PFM: OpenCV writes it through a file in /tmp, and does not notice
/// when that is full.
inline constexpr auto image_formats = std::to_array<ImageFormat>({
    {".png", 8, 16, 1, 4},
    {".jpg", 8, 8, 1, 3},
    {".jpeg", 8, 8, 1, 3},
    {".tif", 8, 64, 1, 4},
    {".tiff", 8, 64, 1, 4},
    {".webp", 8, 8, 1, 4},
    {".bmp", 8, 8, 1, 3},
    {".pgm", 8, 16, 1, 1},
    {".ppm", 8, 16, 3, 3},
    {".pnm", 8, 16, 1, 3},
    {".exr", 32, 32, 1, 4},
});

/// Throws InputError if the extension names none.
const ImageFormat& image_format_for(const std::filesystem::path& path);

struct DecodedImage : Image {
  Container container;
};

/// Upright. The errors of these two leave it to the caller to name the file.
DecodedImage decode_image(std::string content, Decoding decoding, const FileOptions& options);

/// Floats have white at 1, or where `options.range` says. If `has_fourth_band`, a fourth channel is
/// not alpha.
std::string encode_image(const Tensor& pixels, const ImageFormat& format,
                         const FileOptions& options, bool has_fourth_band = false);

/// A copy in floats, with the colours mapped from one range to the other, and alpha from 0 to 1.
/// `opaque` is the alpha that stands for 1; if it is not given, the picture's own alpha decides.
OwnedData rescale_picture(const Tensor& pixels, ValueRange from, ValueRange to,
                          std::optional<double> opaque = {});

/// By the file's content and not by its name. Throws InputError with the cause.
DecodedImage read_image(const std::filesystem::path& path, Decoding decoding,
                        const FileOptions& options);

}  // namespace weft::formats
