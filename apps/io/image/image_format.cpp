#include "image/image_format.hpp"

#include "formats/data_file.hpp"
#include "image/decode.hpp"
#include "image/encode.hpp"

namespace weft::formats {
namespace {

/// Gets the file that is given as a picture, and that no format recognises.
const RegisteredFormat unknown_image_format({
    .name = "image",
    .extensions = {},
    .kinds = {PortKind::image, PortKind::mask},
    .default_for = {PortKind::image, PortKind::mask},
    .read = [](std::string_view, PortKind, const FileOptions&) -> Decoded {
      throw Error(
          "it is not a PNG, JPEG, TIFF, WebP, HEIC, AVIF, BMP, Netpbm, OpenEXR, Radiance or JPEG "
          "2000 image; convert it");
    },
});

}  // namespace

Format format_of(const ImageFormat& format) {
  using enum PortKind;
  return {.name = format.name,
          .extensions = format.extensions,
          // A format that holds floats suits an array best, and any other suits an image best.
          .kinds = format.holds_floats() ? std::vector{array, image, mask}
                                         : std::vector{image, mask, array},
          .recognise = [format](std::string_view content,
                                const std::string&) { return format.recognise(content); },
          .read =
              [format](std::string_view content, PortKind kind, const FileOptions& options) {
                return read_image(format.codec(), content, kind, options);
              },
          .write =
              [format](const WriteRequest& request) {
                return source_of(request.kind == array ? encode_array(format, request)
                                                       : encode_picture(format, request));
              },
          .load_writer = [format] { format.codec(); },
          .loss_in_place = [format](std::string_view original, const std::string&) -> std::string {
            const Image described =
                format.codec().decode(original, Purpose::description, {.page = 1});
            if (described.pages > 1) return "its other pages or frames";
            return described.is_cmyk ? "its CMYK inks" : described.unkept;
          }};
}

}  // namespace weft::formats
