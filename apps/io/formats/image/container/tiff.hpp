// The directories of a TIFF file.
#pragma once

#include "formats/image/container/container.hpp"

namespace weft::formats {

Container inspect_tiff(std::string& content, Index page);

/// The orientation in an EXIF block, which is a TIFF directory too; 1 if it has none, or is
/// damaged.
int orientation_in(std::string_view exif);

}  // namespace weft::formats
