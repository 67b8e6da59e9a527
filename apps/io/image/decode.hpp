// Turns an image file into the data of a port.
#pragma once

#include "formats/format.hpp"
#include "image/image.hpp"

namespace weft::formats {

/// The picture is upright, has straight alpha, and carries the file's metadata as attributes.
///
/// As an image or a mask it has 1, 3 or 4 channels, and white is its type's. As an array it keeps
/// its own numbers and channels, and the pixels that the file marks as missing are NaN.
Decoded read_image(const ImageCodec& codec, std::string_view content, PortKind kind,
                   const FileOptions& options);

}  // namespace weft::formats
