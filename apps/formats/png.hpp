// PNG frames and the animation that they make. They do not go through OpenCV, which has no
// animations, and whose messages cannot be caught while another thread is talking.
#pragma once

#include <span>

#include "formats/array.hpp"

namespace weft::formats {

/// Of a dense image of 8 bits.
std::string encode_png(const Tensor& pixels);

/// An animated PNG of those among the files that encode_png() made, and that are like the last.
void encode_apng(std::span<const std::string> frames, double fps, const Sink& sink);

}  // namespace weft::formats
