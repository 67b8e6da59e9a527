// Loads the codecs that live in modules of their own, each when it is first needed.
#pragma once

#include <string>
#include <vector>

#include "formats/codec.hpp"

namespace weft::formats {

/// Each throws Error with the reason if its module cannot be loaded.
const Codec& image_codec();
const FitsCodec& fits_codec();
const WavCodec& wav_codec();
const MeshCodec& mesh_codec();
const VdbCodec& vdb_codec();

/// For each module, a line with its path or with why it cannot be loaded.
std::vector<std::string> describe_modules();

}  // namespace weft::formats
