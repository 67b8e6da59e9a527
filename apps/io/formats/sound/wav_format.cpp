#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "formats/sound/wav.hpp"

namespace weft::formats {
namespace {

const CodecModule sndfile_module("WAV", "sndfile", "libsndfile1-dev");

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

}  // namespace

const SndfileCodec& sndfile_codec() { return sndfile_module.load<SndfileCodec>(); }

}  // namespace weft::formats
