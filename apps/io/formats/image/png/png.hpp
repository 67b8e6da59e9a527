// The functions of the module that reads and writes PNG files.
#pragma once

#include <span>

#include "image/image.hpp"

namespace weft::formats {

struct PngCodec : ImageCodec {
  /// Joins files that encode_png() has made into an animated PNG. Smaller ones lie in the middle of
  /// the largest. Throws Error if one cannot be part of it.
  void (*animate)(std::span<const std::string> files, double fps, const Sink& sink);
};

/// Throws Error if the module cannot be loaded.
const PngCodec& png_codec();

/// A file without metadata, from dense pixels of 8 or 16 bits.
std::string encode_png(const Tensor& pixels);

}  // namespace weft::formats
