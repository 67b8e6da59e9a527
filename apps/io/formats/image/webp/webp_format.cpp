// Registers WebP.
#include "image/image_format.hpp"

namespace weft::formats {
namespace {

const CodecModule webp_module("WebP", "webp", "libwebp-dev");

const RegisteredFormat webp_format(format_of({
    .name = "WebP",
    .extensions = {".webp"},
    .recognise =
        [](std::string_view content) {
          const bool is_webp =
              content.starts_with("RIFF") && content.substr(0, 12).ends_with("WEBP");
          return is_webp ? Match::signature : Match::none;
        },
    .codec = codec_in<webp_module>,
    .channels = {3, 4},
    .holds_profile = true,
}));

}  // namespace
}  // namespace weft::formats
