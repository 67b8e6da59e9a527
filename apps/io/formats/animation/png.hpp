// Writes a bake's PNG frames and their animation. OpenCV is not used, because it has no animations,
// and its messages cannot be captured while another thread prints.
#pragma once

#include <span>

#include "samples/array.hpp"

namespace weft::formats {

/// Encodes a dense image of 8 bits.
std::string encode_png(const Tensor& pixels);

/// An animated PNG of files that encode_png() has made. Smaller ones lie in the middle of the
/// largest. Throws Error if one cannot be part of it.
void encode_apng(std::span<const std::string> files, double fps, const Sink& sink);

}  // namespace weft::formats
