// Image files, read and written with nothing lost in silence.
#pragma once

#include "formats/codec.hpp"
#include "formats/files.hpp"

#include <filesystem>
#include <functional>
#include <string>

namespace weft::formats {

using Warn = std::function<void(const std::string&)>;

/// Where the codecs are. Throws Error with the reason if they cannot be loaded.
std::filesystem::path load_codecs();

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

  struct Format;

 private:
  const Format& format_;
  OutputFile file_;
};

}  // namespace weft::formats
