// The interface of the module that holds libtiff.
#pragma once

#include "formats/format.hpp"
#include "image/image.hpp"

namespace weft::formats {

/// A TIFF holds any array, so it has a writer of its own instead of `image.encode`.
struct TiffCodec {
  ImageCodec image;
  Source (*write)(const WriteRequest& request);
};

}  // namespace weft::formats
