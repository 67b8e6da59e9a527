// Packs and unpacks whole files as gzip.
#pragma once

#include "files/bytes.hpp"

namespace weft::formats {

inline constexpr std::string_view gzip_signature = "\x1F\x8B";

/// Throws Error if the stream is damaged, or its content would not fit in memory.
std::string gunzip(std::string_view packed);

/// Packs the content as it comes. The result has no name and no time, so it is reproducible.
Source gzipped(Source content);

}  // namespace weft::formats
