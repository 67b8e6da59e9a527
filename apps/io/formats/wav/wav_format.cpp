// Registers WAV.
#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "formats/wav/wav.hpp"

namespace weft::formats {
namespace {

const CodecModule wav_module("WAV", "sndfile", "libsndfile1-dev");

const WavCodec& wav_codec() { return wav_module.load<WavCodec>(); }

const RegisteredFormat wav_format({
    .name = "WAV",
    .extensions = {".wav"},
    .kinds = {PortKind::array},
    .recognise =
        [](std::string_view content, const std::string&) {
          const bool is_wav =
              content.starts_with('R') && content.substr(0, 12).find("WAVE", 8) == 8;
          return is_wav ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions&) { return Decoded{wav_codec().decode(content)}; },
    .write =
        [](const WriteRequest& request) {
          return source_of(wav_codec().encode(request.data, request.options));
        },
    .load_writer = [] { wav_codec(); },
    .rewrite =
        [](const WriteRequest& request, std::string_view original, const FileOptions&) {
          return source_of(
              rewrite_wav(original, wav_codec().encode(request.data, request.options)));
        },
});

}  // namespace
}  // namespace weft::formats
