// The chunks of a WAV file. Its samples are read and written in sndfile_codec.cpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

/// Views of the file.
struct WavChunk {
  std::string_view name, body;
};

/// Throws Error if the file ends before its samples do.
std::vector<WavChunk> wav_chunks(std::string_view content);

/// The file `content` with the samples of the file `fresh`, and all its own markers and tags.
/// Throws InputError if it has such chunks and the new samples are of another number or kind.
std::string rewrite_wav(std::string_view content, std::string fresh);

}  // namespace weft::formats
