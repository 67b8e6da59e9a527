// PNG frames and the animation that they make. They do not go through OpenCV, which has no
// animations, and whose messages cannot be caught while another thread is talking.
#pragma once

#include <span>

#include "samples/array.hpp"

namespace weft::formats {

/// Of a dense image of 8 bits.
std::string encode_png(const Tensor& pixels);

/// An animated PNG of files that encode_png() has made. Smaller ones lie in the middle of the
/// largest. Throws Error if one cannot be part of it.
void encode_apng(std::span<const std::string> files, double fps, const Sink& sink);

}  // namespace weft::formats
