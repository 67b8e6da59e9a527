// OpenCV reads BMP, Radiance and JPEG 2000 files, and writes BMP files.
#pragma once

namespace weft::formats {

/// Whether this thread is in a call to OpenCV, which prints to std::cerr about a file that it
/// cannot read. Only a program may silence that, and a library may not.
bool& is_inside_opencv();

}  // namespace weft::formats
