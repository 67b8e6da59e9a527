// Writes the pixels of an EXR file's parts.
#pragma once

#include <ImfForward.h>

#include <string>
#include <vector>

#include "samples/array.hpp"

namespace weft::formats {

struct ExrPicture {
  Tensor pixels;  ///< Dense floats.
  std::vector<std::string> channels;
  bool multiplies;  ///< Whether the colours are to be multiplied by the last channel.
  float glow;       ///< See alpha.hpp.
};

/// Writes the picture, and takes the part's other channels from the same part of `original`. The
/// smaller levels of a mipmap are made from the picture.
void write_part(Imf::MultiPartOutputFile& file, int part, const ExrPicture& picture,
                Imf::MultiPartInputFile* original);

/// Copies the compressed bytes.
void copy_part(Imf::MultiPartOutputFile& file, int part, Imf::MultiPartInputFile& original);

}  // namespace weft::formats
