// The segments of a JPEG file.
#pragma once

#include "formats/image/container/container.hpp"

namespace weft::formats {

Container inspect_jpeg(std::string& content);

/// libjpeg invents the pixels that it cannot read, and at most prints a `complaint`. This throws
/// Error for such a complaint, and for other signs of damage unless `is_lossy` accepts them.
void require_intact_jpeg(const std::string& complaint, const Container& container, bool is_lossy);

}  // namespace weft::formats
