// Registers JPEG.
#include "image/image_format.hpp"

namespace weft::formats {
namespace {

const CodecModule jpeg_module("JPEG", "jpeg", "libjpeg-dev");

const RegisteredFormat jpeg_format(format_of({
    .name = "JPEG",
    .extensions = {".jpg", ".jpeg"},
    .recognise =
        [](std::string_view content) {
          return content.starts_with("\xFF\xD8") ? Match::signature : Match::none;
        },
    .codec = codec_in<jpeg_module>,
    .holds_profile = true,
}));

}  // namespace
}  // namespace weft::formats
