// Arrays in image files, where integers keep their own scale. Two attributes say what that scale is
// where the type does not: `white` is the value of white, and `integers` the type that floats stand
// for.
#pragma once

#include <weft/description.hpp>

#include "formats/image/image_file.hpp"
#include "samples/array.hpp"

namespace weft::formats {

/// Throws InputError unless the tensor is rows x columns, with up to 4 channels.
void require_image_shape(const Tensor& tensor);

/// As an array, a grey image has two axes, and a colour image the attribute `channel-axis`. The
/// pixels that a GeoTIFF marks as missing are NaN, except in a picture of integers.
OwnedData data_from(const DecodedImage& image, Signature signature, bool as_array);

/// Whether both kinds are arrays, images or masks.
bool is_convertible(PortKind from, PortKind to);

/// Converts data to another kind of port, as if it had gone through a lossless image file.
OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const FileOptions& options);

/// Rounds floats that stand for integers. Other floats are as encode_image() takes them.
std::string encode_array_as_image(const Data& data, const ImageFormat& format,
                                  const FileOptions& options);

}  // namespace weft::formats
