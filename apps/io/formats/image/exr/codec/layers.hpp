// Groups an EXR file's channels into layers, and finds the one to read.
#pragma once

#include <ImfMultiPartInputFile.h>

#include <string>
#include <vector>

#include "image/image.hpp"

namespace weft::formats {

struct Layer {
  std::string name;  ///< As --layer takes it.
  int part = 0;
  std::string prefix{};  ///< What its channels' names start with: nothing, or up to a dot.
  std::vector<std::string> channels{};  ///< In the picture's order. The file may lack a colour.
  bool is_picture = false;              ///< Whether they are colours or luminance.
  bool has_alpha = false;
  bool has_chroma = false;  ///< Whether the file stores R, G and B as Y, RY and BY.
};

/// The layer or the channel that `options.layer` names, or else the finished picture. Throws Error
/// with the layers' names if there is not exactly one.
Layer choose_layer(const Imf::MultiPartInputFile& file, Purpose purpose,
                   const FileOptions& options);

/// Names for a message what the file holds besides that layer; empty if nothing.
std::string other_passes(const Imf::MultiPartInputFile& file, const Layer& chosen);

}  // namespace weft::formats
