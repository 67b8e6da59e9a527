// Reads and writes EXR files with OpenEXR. The attribute `exr` keeps what a new file takes over
// from an EXR input:
//
//   part, header   the number of the picture's part, and that part's header
//   channels       the names of the picture's channels
//   glow           see alpha.hpp
//
// If the file has further channels or parts, the attribute `other-passes` names them, and the
// writer copies them from the original.
#pragma once

#include <ImfHeader.h>

#include "image/image.hpp"

namespace weft::formats {

/// An attribute of the header, which says that the colours have not been multiplied by alpha.
inline constexpr const char* straight_mark = "unassociatedAlpha";

inline Index rows_in(const Imath::Box2i& box) { return Index{box.max.y} - box.min.y + 1; }
inline Index columns_in(const Imath::Box2i& box) { return Index{box.max.x} - box.min.x + 1; }

Image decode_exr(std::string_view content, Purpose purpose, const FileOptions& options);
std::string encode_exr(const Image& image, std::string_view extension, const FileOptions& options);

}  // namespace weft::formats
