// A video port's frames as one file.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

/// As a GIF, or else as an animated PNG.
void encode_video(const Data& video, bool as_gif, const Sink& sink);

}  // namespace weft::formats
