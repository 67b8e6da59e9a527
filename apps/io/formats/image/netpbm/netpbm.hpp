// Reads the Netpbm formats PBM, PGM, PPM, PAM and PFM, and writes PGM and PPM. Netpbm's own library
// ends the process on an error, so it is not used.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

/// Whether it starts with one of P1 to P7, Pf or PF, as a word of its own.
bool is_netpbm(std::string_view content);

/// Each picture of a file is a page. Samples of one byte are a view of `content`.
Image decode_netpbm(std::string_view content, Purpose purpose, const FileOptions& options);

}  // namespace weft::formats
