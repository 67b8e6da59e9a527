// Arrays in image files, where integers keep their own scale. Two attributes say what that scale is
// where the type does not: `white` is the value of white, and `integers` the type that floats stand
// for.
#pragma once

#include <weft/description.hpp>

#include "samples/array.hpp"
#include "formats/image/image_file.hpp"

namespace weft::formats {

/// As an array, a grey image has two axes, and a colour image the attribute `channel-axis`. The
/// pixels that a GeoTIFF marks as missing are NaN, except in a picture of integers.
OwnedData data_from(const DecodedImage& image, Signature signature, bool as_array);

/// Whether they are arrays, images or masks.
bool is_convertible(PortKind from, PortKind to);

/// As if it had gone through an image file that can hold it.
OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const FileOptions& options);

/// Rounds floats that stand for integers. Other floats are as encode_image() takes them.
std::string encode_array_as_image(const Data& data, const ImageFormat& format,
                                  const FileOptions& options);

}  // namespace weft::formats
