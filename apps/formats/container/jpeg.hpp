// The segments of a JPEG file.
#pragma once

#include "formats/container/container.hpp"

namespace weft::formats {

Container inspect_jpeg(std::string& content);

/// libjpeg makes up the pixels that it cannot read, and only prints a `complaint`. This throws
/// Error unless the complaint is about padding, or is about stray bytes and `is_lossy` accepts
/// those.
void check_jpeg_complaint(const std::string& complaint, const Container& container, bool is_lossy);

}  // namespace weft::formats
