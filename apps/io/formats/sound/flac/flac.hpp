// FLAC goes through libFLAC, since libsndfile refuses samples of 12, 20 and 32 bits, and does not
// verify the checksum.
#pragma once

#include "formats/sound/sound.hpp"

namespace weft::formats {

/// The functions of the libFLAC module.
struct FlacCodec {
  OwnedData (*decode)(std::string_view content);
  std::string (*encode)(const Sound& sound);  ///< The samples must be integers.
};

}  // namespace weft::formats
