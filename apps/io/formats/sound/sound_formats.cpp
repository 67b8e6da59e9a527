// Registers WAV, and the formats that libsndfile reads by itself.
#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "formats/sound/wav.hpp"

namespace weft::formats {
namespace {

const CodecModule sndfile_module("WAV, AIFF, CAF and W64", "sndfile", "libsndfile1-dev");

const RegisteredFormat wav_format({
    .name = "WAV",
    .extensions = {".wav"},
    .kinds = {PortKind::array},
    .recognise =
        [](std::string_view content, const std::string&) {
          const bool is_wav = (content.starts_with('R') || content.starts_with("BW64")) &&
                              content.substr(0, 12).find("WAVE", 8) == 8;
          return is_wav ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions& options) { return Decoded{read_wav(content, options)}; },
    .write =
        [](const WriteRequest& request) {
          const Sound sound = sound_of(request.data, request.options);
          return write_wav(sound, SoundMetadata::carried_by(request.data, sound, request.options),
                           request.options);
        },
    .load_writer = [] { sndfile_codec(); },
    .rewrite =
        [](const WriteRequest& request, std::string_view original, const FileOptions&) {
          return rewrite_wav(original, sound_of(request.data, request.options), request.options);
        },
});

/// A format that is only read. It has `kind` at the offset `kind_at`. libsndfile takes a file that
/// is cut short for a shorter sound, so `least_bytes` gives the size that the header promises.
Format read_only_sound(const char* name, std::string_view magic, std::size_t kind_at,
                       std::string_view kind, std::size_t (*least_bytes)(std::string_view)) {
  const auto recognise = [=](std::string_view content, const std::string&) {
    const bool fits = content.starts_with(magic) && content.size() > kind_at &&
                      content.substr(kind_at).starts_with(kind);
    return fits ? Match::signature : Match::none;
  };
  const auto read = [=](std::string_view content, PortKind, const FileOptions& options) {
    if (least_bytes(content) > content.size()) throw Truncated();
    return Decoded{sndfile_codec().decode(content, options)};
  };
  return {.name = name,
          .extensions = {},
          .kinds = {PortKind::array},
          .recognise = recognise,
          .read = read};
}

std::size_t least_aiff_bytes(std::string_view content) {
  const Bytes bytes{content};
  std::size_t at = 12;
  while (bytes.text(at, 4) != "SSND") at += 8 + (bytes.number(at + 4, 4) + 1) / 2 * 2;
  const std::size_t size = bytes.number(at + 4, 4);
  return size >= 0x7EFF0000 && size <= 0x7F000008 ? 0 : at + 8 + size;  // As sox writes to a pipe.
}

std::size_t least_caf_bytes(std::string_view content) {
  const Bytes bytes{content};
  std::size_t at = 8;
  while (bytes.text(at, 4) != "data")
    at += 12 + bytes.text(at + 12, bytes.number(at + 4, 8)).size();
  return at + 12 + bytes.number(at + 4, 8);  // The size is -1 if it is unknown.
}

std::size_t least_w64_bytes(std::string_view content) {
  const auto size = static_cast<Index>(Bytes{content, false}.number(16, 8));
  if (size <= 0) throw Error("W64 that was written to a pipe is not supported; save it as WAV");
  return size;
}

const RegisteredFormat aiff_format(read_only_sound("AIFF", "FORM", 8, "AIF", least_aiff_bytes));
const RegisteredFormat caf_format(read_only_sound("CAF", "caff", 8, "desc", least_caf_bytes));
const RegisteredFormat w64_format(read_only_sound("W64", "riff", 24, "wave", least_w64_bytes));

}  // namespace

const SndfileCodec& sndfile_codec() { return sndfile_module.load<SndfileCodec>(); }

}  // namespace weft::formats
