// Image files, read and written with nothing lost in silence.
#pragma once

#include "formats/codec.hpp"
#include "formats/files.hpp"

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

/// The errors and warnings of these two leave it to the caller to name the file.
Image decode_image(std::string content, Decoding decoding, const Warn& warn);
std::string encode_image(const Tensor& pixels, const ImageFormat& format, const Warn& warn);

/// Upright, by the file's content and not by its name. Throws InputError with the cause.
Image read_image(const std::filesystem::path& path, const Warn& warn,
                 Decoding decoding = Decoding::faithful);

class ImageOutput {
 public:
  /// Throws InputError if the extension names no format, or the file cannot be written.
  explicit ImageOutput(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
  [[nodiscard]] const OutputFile& file() const { return file_; }

  /// The file's content. Warns of what the format cannot hold.
  [[nodiscard]] std::string encode(const Tensor& pixels, const Warn& warn) const;

 private:
  const ImageFormat& format_;
  OutputFile file_;
};

}  // namespace weft::formats
