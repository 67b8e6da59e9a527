// Filters and compresses the pixels of a PNG file.
#pragma once

#include <weft/tensor.hpp>

#include <string>
#include <vector>

namespace weft::formats {

/// The zlib stream, in pieces. Each piece is a strip of rows that is compressed by itself, and the
/// strips do not depend on the number of threads.
std::vector<std::string> compressed_strips(const Tensor& pixels, int threads);

}  // namespace weft::formats
