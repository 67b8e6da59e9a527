// Arrays in image files, where integers keep their own scale.
#pragma once

#include <weft/description.hpp>

#include "formats/array.hpp"
#include "formats/image_file.hpp"

namespace weft::formats {

/// As an array, a grey image has two axes, and a colour image the attribute `channel-axis`.
OwnedData decode_image_data(std::string_view content, bool as_array, const Warn& warn);

/// Whether they are arrays, images or masks.
bool is_convertible(PortKind from, PortKind to);

/// As if it had gone through an image file that can hold it.
OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const Warn& warn);

/// Rounds floats that stand for integers. Other floats have white at 1.
std::string encode_array_as_image(const Data& data, const ImageFormat& format, const Warn& warn);

}  // namespace weft::formats
