// OpenCV reads BMP, Radiance and JPEG 2000 files, and writes BMP files.
#pragma once

#include <string_view>

namespace weft::formats {

/// What the coded pixels of JPEG 2000 start with. They may be a file of their own.
inline constexpr std::string_view jpeg_2000_codestream = "\xFF\x4F\xFF\x51";

/// Whether this thread is in a call to OpenCV, which prints to std::cerr about a file that it
/// cannot read. Only a program may silence that, and a library may not.
bool& is_inside_opencv();

}  // namespace weft::formats
