// Registers PNG.
#include "formats/image/png/png.hpp"
#include "image/image_format.hpp"

namespace weft::formats {
namespace {

const CodecModule png_module("PNG", "png", "libpng-dev, with libisal-dev");

const RegisteredFormat png_format(format_of({
    .name = "PNG",
    .extensions = {".png"},
    .recognise =
        [](std::string_view content) {
          return content.starts_with("\x89PNG") ? Match::signature : Match::none;
        },
    .codec = []() -> const ImageCodec& { return png_codec(); },
    .most_bits = 16,
    .channels = {1, 2, 3, 4},
    .holds_profile = true,
}));

}  // namespace

const PngCodec& png_codec() { return png_module.load<PngCodec>(); }

std::string encode_png(const Tensor& pixels) {
  return png_codec().encode({view_of({pixels})}, ".png", {});
}

}  // namespace weft::formats
