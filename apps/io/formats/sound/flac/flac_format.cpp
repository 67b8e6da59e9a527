// Registers FLAC, and handles its blocks of metadata. A WAV file's chunks lie in blocks of their
// own, as `flac --keep-foreign-metadata` stores them.
#include <charconv>
#include <cmath>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "formats/sound/flac/flac.hpp"
#include "formats/sound/wav.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

const CodecModule flac_module("FLAC", "FLAC", "libflac-dev");

constexpr char flac_application = 2, flac_seek_table = 3, flac_comments = 4;
constexpr std::string_view flac_mask_tag = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x";

/// The length of the ID3 tag that some programs put before a FLAC file.
std::size_t id3_bytes(std::string_view content) {
  if (!content.starts_with("ID3") || content.size() < 10) return 0;
  std::size_t size = 0;
  for (const char digit : content.substr(6, 4)) size = size << 7U | (digit & 0x7F);
  return std::min(10 + size, content.size());
}

struct FlacFile {
  explicit FlacFile(std::string_view content) : frames(content.substr(id3_bytes(content) + 4)) {
    for (bool is_last = false; !is_last;) {
      const Bytes bytes{frames};
      const std::string_view body = bytes.text(4, bytes.number(1, 3));
      is_last = (frames[0] & 0x80) != 0;
      blocks.emplace_back(static_cast<char>(frames[0] & 0x7F), body);
      frames.remove_prefix(4 + body.size());
    }
  }

  std::vector<std::pair<char, std::string_view>> blocks;  ///< Each has a type and a body.
  std::string_view frames;
};

void add_flac_tags(std::string_view comments, SoundMetadata& metadata) try {
  const Bytes bytes{comments, false};
  std::size_t at = 8 + bytes.number(0, 4);  // Past the encoder's name and the number of tags.
  for (std::size_t count = bytes.number(at - 4, 4); count > 0; --count) {
    const std::string_view tag = bytes.text(at + 4, bytes.number(at, 4));
    at += 4 + tag.size();
    const std::string start = lower_case(tag.substr(0, flac_mask_tag.size()));
    if (start == lower_case(flac_mask_tag)) {
      std::from_chars(tag.begin() + start.size(), tag.end(), metadata.channel_mask.emplace(), 16);
    } else if (!start.starts_with("replaygain_")) {  // Those describe the old samples.
      metadata.tags.emplace_back(tag);
    }
  }
} catch (const Truncated&) {  // NOLINT(bugprone-empty-catch): the tags so far are kept.
}

SoundMetadata flac_metadata(const FlacFile& file, Index channels) {
  WavFile wav;
  for (const auto& [type, body] : file.blocks) {
    if (type != flac_application || !body.starts_with("riff") || body.size() < 12) continue;
    const std::string_view name = body.substr(4, 4);
    if (body.substr(12) == "WAVE") {
      wav.is_big_endian = name == "RIFX";
    } else {
      wav.chunks.push_back({name, body.substr(12, Bytes{body, wav.is_big_endian}.number(8, 4))});
    }
  }
  SoundMetadata metadata = wav.metadata();
  metadata.tags.clear();
  // Without a tag, the number of channels implies the speakers.
  constexpr auto usual_masks = std::to_array<Index>({0x7, 0x33, 0x607, 0x60F, 0x70F, 0x63F});
  if (channels > 2 && !metadata.channel_mask) metadata.channel_mask = usual_masks.at(channels - 3);
  for (const auto& [type, body] : file.blocks) {
    if (type == flac_comments) {
      add_flac_tags(body, metadata);
    } else if (type > flac_seek_table || (type == flac_application && !body.starts_with("riff"))) {
      metadata.flac_blocks.push_back(type + std::string(body));
    }
  }
  return metadata;
}

/// FLAC holds only integers, so floats become 24 bits.
Sound flac_sound(const Data& data, const FileOptions& options) {
  constexpr int most_channels = 8;
  constexpr int bits = 24;
  Sound sound = sound_of(data, options);
  if (sound.channels() > most_channels)
    throw InputError(concat("it has ", sound.channels(), " channels, and FLAC holds 8; use .wav"));
  if (!sound.format.is_float) return sound;
  const Quantized rounded = quantize(sound.samples.tensor, {-1, 1 - std::ldexp(1, 1 - bits)},
                                     dtype_of<std::int32_t>(), bits, options.threads);
  // Floats may rightly go beyond full scale, so only a slight overshoot is clipped.
  constexpr double slight = 0.005;
  if (rounded.nans == 0 && rounded.worst_clipped > slight && !options.range && !options.is_lossy) {
    throw InputError(
        "its floats go beyond full scale, which FLAC cannot hold; "
        "use .wav, or give the --range LOW,HIGH to scale and clip to");
  }
  rounded.require_fit(Overshoot::clipped, options);
  options.note("gets its samples rounded to 24 bits, since FLAC holds no floats");
  return {rounded.samples, {false, bits}, sound.rate};
}

Source write_flac(const Sound& sound, SoundMetadata metadata) {
  const auto encoded = std::make_shared<std::string>(flac_module.load<FlacCodec>().encode(sound));
  // The encoder's file has the stream's description, and then an empty list of tags.
  const FlacFile plain(*encoded);
  std::vector<std::string> blocks{'\0' + std::string(plain.blocks.at(0).second)};

  std::vector<std::string> tags = metadata.tags;
  if (metadata.channel_mask)
    tags.push_back(concat(flac_mask_tag, std::hex, std::uppercase, *metadata.channel_mask));
  const std::string_view no_tags = plain.blocks.at(1).second;
  blocks.push_back(
      concat(flac_comments, no_tags.substr(0, no_tags.size() - 4), little_endian(tags.size(), 4)));
  for (const std::string& tag : tags) blocks.back() += little_endian(tag.size(), 4) + tag;

  blocks.insert(blocks.end(), metadata.flac_blocks.begin(), metadata.flac_blocks.end());
  if (!metadata.wav_chunks.empty() || metadata.is_ambisonic) {
    metadata.tags.clear();
    for (const std::string& piece : wav_pieces(sound, metadata))
      blocks.push_back(concat(flac_application, "riff", piece));
  }
  std::string header = "fLaC";
  for (const std::string& block : blocks) {
    if (block.size() > 1 << 24)
      throw InputError("FLAC cannot hold a chunk of over 16 MiB; use .wav");
    header += static_cast<char>(block[0] | (&block == &blocks.back() ? 0x80 : 0)) +
              big_endian(block.size() - 1, 3) + block.substr(1);
  }
  return [header, encoded, frames = plain.frames](const Sink& sink) {
    sink(header);
    sink(frames);
  };
}

Decoded read_flac(std::string_view content, PortKind /*kind*/, const FileOptions& /*options*/) {
  const FlacFile file(content);
  OwnedData sound = flac_module.load<FlacCodec>().decode(content.substr(id3_bytes(content)));
  flac_metadata(file, sound.tensor.shape(1)).attach_to(sound);
  return {std::move(sound)};
}

Source rewrite_flac(const WriteRequest& request, std::string_view original,
                    const FileOptions& read_with) {
  const Sound sound = flac_sound(request.data, request.options);
  const OwnedData old = read_flac(original, request.kind, read_with).data;
  const SoundMetadata metadata = flac_metadata(FlacFile(original), old.tensor.shape(1));
  if (metadata.fitted_to(sound, {old.tensor.shape(0), old.tensor.shape(1)}) != metadata) {
    throw InputError(
        "the new samples differ in number, so its markers or its speaker layout would "
        "be lost; write to another file");
  }
  const std::size_t id3v1 = original.size() - std::min<std::size_t>(original.size(), 128);
  return [before = std::string(original.substr(0, id3_bytes(original))),
          after = std::string(original.substr(id3v1, 3) == "TAG" ? original.substr(id3v1) : ""),
          source = write_flac(sound, metadata)](const Sink& sink) {
    sink(before);
    source(sink);
    sink(after);
  };
}

const RegisteredFormat flac_format({
    .name = "FLAC",
    .extensions = {".flac"},
    .kinds = {PortKind::array},
    .recognise =
        [](std::string_view content, const std::string&) {
          return content.substr(id3_bytes(content)).starts_with("fLaC") ? Match::signature
                                                                        : Match::none;
        },
    .read = read_flac,
    .write =
        [](const WriteRequest& request) {
          const Sound sound = flac_sound(request.data, request.options);
          return write_flac(sound, SoundMetadata::carried_by(request.data, sound, request.options));
        },
    .load_writer = [] { static_cast<void>(flac_module.load<FlacCodec>()); },
    .rewrite = rewrite_flac,
});

}  // namespace
}  // namespace weft::formats
