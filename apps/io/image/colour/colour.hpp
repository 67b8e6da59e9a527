// Converts pictures between colour spaces.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

/// Replaces an image's inks with RGB. Further channels stay.
void convert_inks(Image& image);

}  // namespace weft::formats
