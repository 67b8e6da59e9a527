// What a sound file holds beside its samples. It travels to a new file in the data's attributes.
#pragma once

#include <array>

#include "formats/sound/sound.hpp"

namespace weft::formats {

struct SoundMetadata {
  std::optional<Index> channel_mask{};
  bool is_ambisonic = false;
  std::vector<std::string> tags{};  ///< As in FLAC: NAME=text, in UTF-8.

  /// Each is a name of four letters, and a body. An empty `data` marks the place of the samples.
  std::vector<std::string> wav_chunks{};
  bool is_big_endian = false;  ///< The byte order in those chunks.

  std::vector<std::string> flac_blocks{};  ///< Each is a byte for its type, and a body.

  bool operator==(const SoundMetadata&) const = default;

  /// Adds it to the attributes of the samples that it describes.
  void attach_to(Data& data) const;

  /// Without what refers to times or to channels, if the sound has other ones than `shape` says.
  [[nodiscard]] SoundMetadata fitted_to(const Sound& sound, std::array<Index, 2> shape) const;

  /// What the attributes of `data` hold, fitted to the sound. A note tells of any loss.
  static SoundMetadata carried_by(const Data& data, const Sound& sound, const FileOptions& options);
};

/// Whether a WAV chunk is the list that has the titles.
inline bool is_wav_info(std::string_view chunk) { return chunk.starts_with("LISTINFO"); }

}  // namespace weft::formats
