// Turns the data of a port into an image file. What a format cannot hold is refused, unless the
// user accepts the loss.
#pragma once

#include "image/image_format.hpp"

namespace weft::formats {

/// Floats have white at 1, or where `options.range` says.
std::string encode_picture(const ImageFormat& format, const WriteRequest& request);

/// Rounds floats that stand for integers. Other floats are as encode_picture() takes them.
std::string encode_array(const ImageFormat& format, const WriteRequest& request);

}  // namespace weft::formats
