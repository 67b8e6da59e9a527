// The chunks of a WAV file. Its samples are read and written in sndfile_codec.cpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "samples/array.hpp"

namespace weft::formats {

/// The functions of the libsndfile module.
struct WavCodec {
  OwnedData (*decode)(std::string_view content);
  std::string (*encode)(const Data& data, const FileOptions& options);
};

/// Both members are views of the file's content.
struct WavChunk {
  std::string_view name, body;
};

/// Throws Error if the file ends before its samples do.
std::vector<WavChunk> wav_chunks(std::string_view content);

/// Returns the file `content` with the samples of the file `fresh`, and with its own markers and
/// tags. Throws InputError if it has such chunks, and the new samples differ in number or kind.
std::string rewrite_wav(std::string_view content, std::string fresh);

}  // namespace weft::formats
