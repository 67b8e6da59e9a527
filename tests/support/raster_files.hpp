// Reads and writes images through OpenCV, with none of Weft's own file handling.
#pragma once

#include <filesystem>

#include "check/support/raster.hpp"

namespace weft::test {

Raster load(const std::filesystem::path& path);
void save(const Raster& raster, const std::filesystem::path& path);

}  // namespace weft::test
