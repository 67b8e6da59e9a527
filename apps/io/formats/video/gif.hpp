// The functions of the module that holds giflib.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

struct GifCodec {
  /// The frames are dense RGB pictures of 8 bits, and of one size.
  std::string (*encode)(std::span<const Tensor> frames, double fps);
};

}  // namespace weft::formats
