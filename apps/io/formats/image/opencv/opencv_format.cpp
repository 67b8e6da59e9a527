// Registers the image formats that OpenCV reads and writes.
#include "formats/image/opencv/header.hpp"
#include "formats/image/opencv/opencv.hpp"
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

const RegisteredFormat radiance_format(format_of({
    .name = "Radiance",
    .extensions = {},
    .recognise =
        [](std::string_view content) {
          return content.starts_with("#?R") ? Match::short_signature : Match::none;
        },
    .codec = codec_in<opencv_module>,
}));

const RegisteredFormat jpeg_2000_format(format_of({
    .name = "JPEG 2000",
    .extensions = {},
    .recognise =
        [](std::string_view content) {
          const bool is_boxed = content.starts_with(std::string_view("\0\0\0\x0CjP", 6));
          return is_boxed || content.starts_with(jpeg_2000_codestream) ? Match::signature
                                                                       : Match::none;
        },
    .codec = codec_in<opencv_module>,
}));

}  // namespace

bool& is_inside_opencv() {
  thread_local bool is_inside = false;
  return is_inside;
}

}  // namespace weft::formats
