#include <algorithm>
#include <limits>

#include "files/text.hpp"
#include "formats/sound/wav.hpp"

namespace weft::formats {
namespace {

bool starts_with_chunk_name(std::string_view bytes) {
  const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
  return bytes.size() >= 8 && std::ranges::all_of(bytes.substr(0, 4), is_printable);
}

/// Removes a chunk's body from `rest`, and the byte that pads it, which some programs leave out.
std::string_view take_chunk_body(std::string_view& rest, std::size_t size) {
  const std::string_view body = rest.substr(0, size);
  rest.remove_prefix(size);
  const bool is_unpadded = starts_with_chunk_name(rest) && !starts_with_chunk_name(rest.substr(1));
  if (size % 2 == 1 && !rest.empty() && !is_unpadded) rest.remove_prefix(1);
  return body;
}

/// Removes whole chunks from the start of `rest`, up to any that is named `stop`.
std::vector<WavChunk> take_chunks(std::string_view& rest, bool is_big_endian,
                                  std::string_view stop = "") {
  std::vector<WavChunk> chunks;
  while (rest.size() >= 8 && rest.substr(0, 4) != stop) {
    const std::string_view name = rest.substr(0, 4);
    const std::size_t size = Bytes{rest, is_big_endian}.number(4, 4);
    if (size > rest.size() - 8 || (stop.empty() && !starts_with_chunk_name(rest))) break;
    rest.remove_prefix(8);
    chunks.push_back({name, take_chunk_body(rest, size)});
  }
  return chunks;
}

/// The length of the samples, which `rest` starts with. A program that writes to a pipe cannot go
/// back to give it. It leaves 0, or a number near the most that fits, and may add tags at the end.
std::size_t sample_bytes_in(std::string_view rest, std::size_t promised, bool is_big_endian) {
  const auto ends_with_chunks = [&](std::size_t at) {
    std::string_view tail = rest;
    take_chunk_body(tail, at);
    take_chunks(tail, is_big_endian);
    return tail.empty();
  };
  const auto is_near = [&](std::size_t limit) { return limit - promised <= 0x20000; };
  const bool may_be_unknown = promised == 0 || is_near(0x80000000) || is_near(0xFFFFFFFF) ||
                              promised >= std::numeric_limits<Index>::max();
  if (promised <= rest.size() && (!may_be_unknown || ends_with_chunks(promised))) return promised;
  if (!may_be_unknown) {
    throw Error(concat("it is truncated: its header promises ", promised, " bytes, and ",
                       rest.size(), " follow; copy or export it again"));
  }
  const std::size_t tags =
      rest.find("LIST", rest.size() - std::min<std::size_t>(rest.size(), 4096));
  return tags != std::string::npos && ends_with_chunks(tags) ? tags : rest.size();
}

/// Whether samples of unknown length end with the zero that pads an odd length. As a sample of one
/// byte it would be a loud click, unless the sound is clipped there.
bool ends_with_pad_byte(std::string_view samples, const WavFormat& format) {
  return format.frame_bytes == 1 && format.bits == 8 && samples.size() % 2 == 0 &&
         samples.ends_with('\0') && samples[samples.size() - 2] != '\0';
}

void add_wav_titles(std::string_view list, bool is_big_endian, std::vector<std::string>& tags) {
  for (const auto& [name, body] : take_chunks(list, is_big_endian)) {
    const auto* known =
        std::ranges::find(wav::title_names, name, [](auto both) { return both.first; });
    if (known == wav::title_names.end()) continue;
    try {
      tags.push_back(concat(known->second, '=', decode_text(body.substr(0, body.find('\0'))).utf8));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the chunk itself is still kept.
    }
  }
}

/// libsndfile stops at 32 bits.
OwnedData decode_wide_pcm(std::string_view samples, const RawLayout& layout) {
  const int width = layout.format.bits / 8;
  const int unused = 64 - layout.format.bits;
  OwnedData result = allocate_sound(layout.format, std::ssize(samples) / width / layout.channels,
                                    layout.channels, layout.rate);
  auto* to = result.tensor.data<std::int64_t>();
  for (Index i = 0, count = result.tensor.size(); i < count; ++i) {
    const std::size_t bits = Bytes{samples, layout.is_big_endian}.number(i * width, width);
    to[i] = static_cast<std::int64_t>(bits << unused) >> unused;
  }
  return result;
}

OwnedData decode_wav_samples(const WavFile& file) {
  const auto [encoding, channels, rate, frame_bytes, bits] = file.format();
  const std::string_view samples = file.body("data");
  const int width = static_cast<int>(bits + 7) / 8;
  const bool is_float = encoding == WavFormat::floats;
  if (frame_bytes == channels * width &&
      (is_float ? bits == 32 || bits == 64
                : encoding == WavFormat::pcm && bits > 0 && bits <= 64)) {
    const RawLayout layout{{is_float, 8 * width},
                           static_cast<int>(channels),
                           static_cast<int>(rate),
                           file.is_big_endian};
    return !is_float && bits > 32 ? decode_wide_pcm(samples, layout)
                                  : sndfile_codec().decode_raw(samples, layout);
  }
  // PCM, floats, A-law, u-law, four kinds of ADPCM, GSM and MP3.
  constexpr auto known = std::to_array<std::size_t>({1, 3, 6, 7, 2, 0x11, 0x38, 0x40, 0x31, 0x55});
  if (std::ranges::count(known, encoding) == 0) {
    throw Error(concat("its samples have the encoding 0x", std::hex, encoding,
                       ", which is not supported; export it as PCM"));
  }
  std::vector<WavChunk> chunks{{"fmt ", file.body("fmt ")}, {"data", ""}};
  if (file.body("fact").size() >= 4) chunks.insert(chunks.begin() + 1, {"fact", file.body("fact")});
  const std::string header = join(wav::lay_out(chunks, samples.size(), 0, file.is_big_endian), "");
  return sndfile_codec().decode(header + std::string(samples));
}

}  // namespace

WavFile WavFile::parse(std::string_view content) {
  WavFile file{.is_big_endian = content.starts_with("RIFX"), .rest = content.substr(12)};
  file.chunks = take_chunks(file.rest, file.is_big_endian, "data");
  if (file.rest.empty() && Bytes{content, file.is_big_endian}.number(4, 4) + 8 == content.size())
    throw Error("it holds no samples");
  if (!file.rest.starts_with("data")) throw Truncated();
  std::size_t promised = Bytes{file.rest, file.is_big_endian}.number(4, 4);
  if (const Bytes sizes{file.body("ds64"), false}; promised == 0xFFFFFFFF && !sizes.all.empty())
    promised = sizes.number(8, 8);
  file.rest.remove_prefix(8);
  std::size_t size = sample_bytes_in(file.rest, promised, file.is_big_endian);
  if (size != promised && ends_with_pad_byte(file.rest.substr(0, size), file.format())) --size;
  file.chunks.push_back({"data", take_chunk_body(file.rest, size)});
  for (const WavChunk& chunk : take_chunks(file.rest, file.is_big_endian))
    file.chunks.push_back(chunk);
  return file;
}

std::string_view WavFile::body(std::string_view name) const {
  const auto found = std::ranges::find(chunks, name, &WavChunk::name);
  return found != chunks.end() ? found->body : "";
}

WavFormat WavFile::format() const {
  const Bytes fields{body("fmt "), is_big_endian};
  const bool is_extensible =
      fields.all.size() >= 16 && fields.number(0, 2) == WavFormat::extensible;
  if (fields.all.size() < (is_extensible ? 40 : 16) || fields.number(2, 2) == 0 ||
      fields.number(4, 4) == 0 || fields.number(4, 4) > std::numeric_limits<int>::max())
    throw Error("its header is damaged; copy or export it again");
  // In RIFX, programs differ on which half of the GUID's first field has the encoding.
  return {is_extensible ? fields.number(24, 2) | fields.number(26, 2) : fields.number(0, 2),
          fields.number(2, 2), fields.number(4, 4), fields.number(12, 2), fields.number(14, 2)};
}

SoundMetadata WavFile::metadata() const {
  constexpr auto structure =
      std::to_array<std::string_view>({"fmt ", "fact", "ds64", "JUNK", "junk", "PAD ", "FLLR"});
  SoundMetadata result;
  if (const Bytes fields{body("fmt "), is_big_endian};
      fields.all.size() >= 40 && fields.number(0, 2) == WavFormat::extensible) {
    result.channel_mask = fields.number(20, 4);
    result.is_ambisonic = fields.text(32, 8) == wav::ambisonic_guid_end;
  }
  for (const auto& [name, bytes] : chunks) {
    if (std::ranges::count(structure, name) + std::ranges::count(wav::stale_chunks, name) > 0 ||
        name[0] == '\0')
      continue;
    result.wav_chunks.push_back(std::string(name).append(name == "data" ? "" : bytes));
    if (is_wav_info(result.wav_chunks.back()))
      add_wav_titles(bytes.substr(4), is_big_endian, result.tags);
  }
  if (result.wav_chunks.size() == 1) result.wav_chunks.clear();
  result.is_big_endian = is_big_endian && !result.wav_chunks.empty();
  return result;
}

OwnedData read_wav(std::string_view content, const FileOptions& options) {
  const WavFile file = WavFile::parse(content);
  OwnedData sound = decode_wav_samples(file);
  file.metadata().attach_to(sound);
  const std::size_t promised = Bytes{content, file.is_big_endian}.number(4, 4) + 8;
  if (promised > content.size() && starts_with_chunk_name(file.rest)) {
    options.note(concat("has all its samples, but its chunk ", excerpt(file.rest.substr(0, 4)),
                        " is cut short, and is left out"));
  }
  return sound;
}

}  // namespace weft::formats
