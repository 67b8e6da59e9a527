// The segments of a JPEG file.
#pragma once

#include "formats/image/container/container.hpp"

namespace weft::formats {

Container inspect_jpeg(std::string& content);

/// libjpeg makes up the pixels that it cannot read, and at most prints a `complaint`. This throws
/// Error for that, and for signs of damage unless `is_lossy` accepts them.
void require_sound_jpeg(const std::string& complaint, const Container& container, bool is_lossy);

}  // namespace weft::formats
