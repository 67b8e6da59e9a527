#include <algorithm>
#include <utility>

#include "files/text.hpp"
#include "formats/format.hpp"
#include "formats/sound/wav.hpp"

namespace weft::formats {
namespace {

std::string wav_chunk_bytes(const WavChunk& chunk, bool is_big_endian) {
  return concat(chunk.name, in_byte_order(chunk.body.size(), 4, is_big_endian), chunk.body,
                std::string(chunk.body.size() % 2, '\0'));
}

WavFormat wav_format_of(const Sound& sound) {
  const std::size_t channels = sound.channels();
  const std::size_t bits = sound.format.bits;
  return {sound.format.is_float ? WavFormat::floats : WavFormat::pcm, channels,
          static_cast<std::size_t>(sound.rate), channels * bits / 8, bits};
}

std::string format_chunk_body(const WavFormat& format, const SoundMetadata& metadata) {
  const auto field = [&](std::size_t value, std::size_t size) {
    return in_byte_order(value, size, metadata.is_big_endian);
  };
  const std::string shared = field(format.channels, 2) + field(format.rate, 4) +
                             field(format.rate * format.frame_bytes, 4) +
                             field(format.frame_bytes, 2) + field(format.bits, 2);
  if (!metadata.channel_mask) return field(format.encoding, 2) + shared;
  const std::string guid =
      metadata.is_ambisonic
          ? concat(field(0x0721, 2), field(0x11D3, 2), wav::ambisonic_guid_end)
          : field(0, 2) + field(0x10, 2) + std::string("\x80\0\0\xAA\0\x38\x9B\x71", 8);
  return field(WavFormat::extensible, 2) + shared + field(22, 2) + field(format.bits, 2) +
         field(*metadata.channel_mask, 4) + field(format.encoding, 4) + guid;
}

/// The name that a tag has in WAV; empty if it has none.
std::string_view wav_title_name(std::string_view tag) {
  const std::string name = lower_case(tag.substr(0, tag.find('=')));
  for (const auto& [in_wav, in_flac] : wav::title_names) {
    if (name == lower_case(in_flac)) return in_wav;
  }
  return "";
}

}  // namespace

std::vector<std::string> wav::lay_out(std::vector<WavChunk> chunks, std::size_t sample_bytes,
                                      Index frames, bool is_big_endian) {
  constexpr std::size_t see_ds64 = 0xFFFFFFFF;
  std::size_t size = 4 + sample_bytes + sample_bytes % 2;
  for (const auto& [name, body] : chunks) size += 8 + body.size() + body.size() % 2;
  const bool is_large = size >= see_ds64;
  if (is_large && is_big_endian) throw InputError("RIFX holds at most 4 GiB; use .flac or .npy");
  const auto length = [&](std::size_t bytes) {
    return in_byte_order(is_large ? see_ds64 : bytes, 4, is_big_endian);
  };
  const std::string sizes = little_endian(size + 36, 8) + little_endian(sample_bytes, 8) +
                            little_endian(frames, 8) + little_endian(0, 4);
  if (is_large) chunks.insert(chunks.begin(), {"ds64", sizes});
  const char* magic = is_big_endian ? "RIFX" : "RIFF";
  std::vector<std::string> pieces{(is_large ? "RF64" : magic) + length(size) + "WAVE"};
  for (const WavChunk& chunk : chunks) {
    pieces.push_back(chunk.name == "data" ? "data" + length(sample_bytes)
                                          : wav_chunk_bytes(chunk, is_big_endian));
  }
  return pieces;
}

std::vector<std::string> wav_pieces(const Sound& sound, const SoundMetadata& metadata) {
  const bool is_big_endian = metadata.is_big_endian;
  const std::string format = format_chunk_body(wav_format_of(sound), metadata);
  const std::string frames = in_byte_order(sound.frames(), 4, is_big_endian);
  std::vector<WavChunk> chunks{{"fmt ", format}};
  if (sound.format.is_float) chunks.push_back({"fact", frames});

  std::string titles = "INFO";
  for (const std::string& tag : metadata.tags) {
    if (const std::string_view name = wav_title_name(tag); !name.empty())
      titles += wav_chunk_bytes({name, tag.substr(tag.find('=') + 1) + '\0'}, is_big_endian);
  }
  if (titles != "INFO" && std::ranges::none_of(metadata.wav_chunks, is_wav_info))
    chunks.push_back({"LIST", titles});

  bool has_samples = false;
  for (const std::string_view chunk : metadata.wav_chunks) {
    if (chunk.starts_with("data")) {
      if (!std::exchange(has_samples, true)) chunks.push_back({"data", ""});
    } else if (chunk.size() >= 4) {
      chunks.push_back({chunk.substr(0, 4), chunk.substr(4)});
    }
  }
  if (!has_samples) chunks.push_back({"data", ""});
  return wav::lay_out(chunks, sound.bytes(), sound.frames(), is_big_endian);
}

Source write_wav(const Sound& sound, const SoundMetadata& metadata, const FileOptions& options) {
  const auto has_no_place = [](const std::string& tag) { return wav_title_name(tag).empty(); };
  if (!metadata.flac_blocks.empty() || std::ranges::any_of(metadata.tags, has_no_place))
    options.note("lacks those tags and pictures of its source that only FLAC holds");
  return [sound, pieces = wav_pieces(sound, metadata),
          is_big_endian = metadata.is_big_endian](const Sink& sink) {
    for (const std::string& piece : pieces) {
      sink(piece);
      if (!piece.starts_with("data")) continue;
      sndfile_codec().encode_raw(sound, is_big_endian, sink);
      sink(std::string(sound.bytes() % 2, '\0'));
    }
  };
}

Source rewrite_wav(std::string_view original, const Sound& sound, const FileOptions& options) {
  const WavFile file = WavFile::parse(original);
  const SoundMetadata metadata = file.metadata();
  if (metadata == SoundMetadata() && file.rest.size() < 8) return write_wav(sound, {}, options);

  const WavFormat format = wav_format_of(sound);
  const std::string_view samples = file.body("data");
  if (format != file.format() || samples.size() - sound.bytes() >= format.frame_bytes) {
    const auto is_metadata = [](const std::string& chunk) { return chunk != "data"; };
    const auto first = std::ranges::find_if(metadata.wav_chunks, is_metadata);
    const std::string_view lost = first != metadata.wav_chunks.end() ? std::string_view(*first)
                                  : metadata.channel_mask            ? "fmt "
                                                                     : file.rest;
    throw InputError(concat("the new samples differ in number or kind, so its chunk ",
                            excerpt(lost.substr(0, 4)), " would be lost; write to another file"));
  }
  std::string result(original);
  const auto place_of = [&](std::string_view part) {
    return &result[part.data() - original.data()];
  };
  char* next = place_of(samples);
  sndfile_codec().encode_raw(sound, file.is_big_endian, [&](std::string_view piece) {
    next += piece.copy(next, piece.size());
  });
  for (const WavChunk& chunk : file.chunks) {
    if (std::ranges::count(wav::stale_chunks, chunk.name) > 0)
      std::copy_n("JUNK", 4, place_of(chunk.name));
  }
  return source_of(std::move(result));
}

}  // namespace weft::formats
