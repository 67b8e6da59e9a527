// Reads PNG files with libpng. To write one, strips of rows are compressed side by side with ISA-L,
// since libpng would use one thread.
#pragma once

#include "formats/image/png/png.hpp"

namespace weft::formats {

Image decode_png(std::string_view content, Purpose purpose, const FileOptions& options);
std::string write_png(const Image& image, std::string_view extension, const FileOptions& options);
void animate_png(std::span<const std::string> files, double fps, const Sink& sink);

}  // namespace weft::formats
