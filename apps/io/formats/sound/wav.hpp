// The chunks of a WAV file, also as RIFX, RF64 and BW64. libsndfile converts the samples, but it
// takes a file that is cut short for a shorter sound, and passes on only some of the other chunks.
#pragma once

#include "formats/sound/metadata.hpp"

namespace weft::formats {

/// Both members are views.
struct WavChunk {
  std::string_view name, body;
};

/// The fields of the chunk `fmt `.
struct WavFormat {
  static constexpr std::size_t pcm = 1, floats = 3, extensible = 0xFFFE;

  std::size_t encoding, channels, rate, frame_bytes, bits;

  bool operator==(const WavFormat&) const = default;
};

struct WavFile {
  std::vector<WavChunk> chunks{};
  bool is_big_endian = false;
  std::string_view rest{};  ///< What follows the last whole chunk.

  /// Throws Error if the file ends before its samples do.
  static WavFile parse(std::string_view content);

  [[nodiscard]] std::string_view body(std::string_view name) const;  ///< Empty if there is none.
  [[nodiscard]] WavFormat format() const;
  [[nodiscard]] SoundMetadata metadata() const;
};

OwnedData read_wav(std::string_view content, const FileOptions& options);

/// A WAV file without its samples: its first 12 bytes, and then each chunk.
std::vector<std::string> wav_pieces(const Sound& sound, const SoundMetadata& metadata);

Source write_wav(const Sound& sound, const SoundMetadata& metadata, const FileOptions& options);

/// The file `original` with other samples. Throws InputError if it has markers, titles or the like,
/// and the new samples differ in number or kind.
Source rewrite_wav(std::string_view original, const Sound& sound, const FileOptions& options);

/// What reading and writing share.
namespace wav {

/// The chunks that describe the old samples, and so no longer hold for new ones.
inline constexpr auto stale_chunks =
    std::to_array<std::string_view>({"PEAK", "levl", "MD5 ", "ovwf", "LGWV"});

/// The names of titles in WAV and in FLAC.
inline constexpr auto title_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"INAM", "TITLE"},
    {"IART", "ARTIST"},
    {"IPRD", "ALBUM"},
    {"ICMT", "COMMENT"},
    {"ICMT", "DESCRIPTION"},
    {"ICRD", "DATE"},
    {"IGNR", "GENRE"},
    {"ICOP", "COPYRIGHT"},
    {"ITRK", "TRACKNUMBER"},
    {"IPRT", "TRACKNUMBER"},
    {"ISFT", "ENCODER"},
    {"ISFT", "SOFTWARE"},
});

/// The last 8 bytes of the GUID that marks ambisonic B-format.
inline constexpr std::string_view ambisonic_guid_end{"\x86\x44\xC8\xC1\xCA\0\0\0", 8};

/// Lays out chunks like wav_pieces(). The chunk `data` has `sample_bytes`, whatever its body.
std::vector<std::string> lay_out(std::vector<WavChunk> chunks, std::size_t sample_bytes,
                                 Index frames, bool is_big_endian);

}  // namespace wav
}  // namespace weft::formats
