// Registers the image formats that OpenCV reads and writes.
#include "image/image_format.hpp"

namespace weft::formats {
namespace {

const CodecModule opencv_module("BMP, Radiance and JPEG 2000", "opencv", "libopencv-imgcodecs-dev");

const RegisteredFormat bmp_format(format_of({
    .name = "BMP",
    .extensions = {".bmp"},
    .recognise =
        [](std::string_view content) {
          return content.starts_with("BM") ? Match::short_signature : Match::none;
        },
    .codec = codec_in<opencv_module>,
}));

}  // namespace
}  // namespace weft::formats
