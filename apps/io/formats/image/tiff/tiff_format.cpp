// Registers TIFF.
#include "formats/image/tiff/tiff.hpp"
#include "image/image_format.hpp"

namespace weft::formats {
namespace {

const CodecModule tiff_module("TIFF", "tiff", "libtiff-dev");

const TiffCodec& tiff_codec() { return tiff_module.load<TiffCodec>(); }

Match recognise_tiff(std::string_view content) {
  using namespace std::string_view_literals;
  for (const auto signature : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (content.starts_with(signature)) return Match::signature;
  }
  return Match::none;
}

Image describe_tiff(std::string_view content) {
  return tiff_codec().image.decode(content, Purpose::description, {});
}

/// A stack may be replaced, but not by one of its pages.
Source rewrite_tiff(const WriteRequest& request, std::string_view original,
                    const FileOptions& read_with) {
  if (read_with.page && describe_tiff(original).pages > 1)
    throw InputError("that would lose its other pages; write to another file");
  return tiff_codec().write(request);
}

const RegisteredFormat tiff_format([] {
  Format format = format_of({.name = "TIFF",
                             .extensions = {".tif", ".tiff"},
                             .recognise = recognise_tiff,
                             .codec = []() -> const ImageCodec& { return tiff_codec().image; },
                             .most_bits = 64});
  format.write = [](const WriteRequest& request) { return tiff_codec().write(request); };
  format.loss_in_place = [](std::string_view original, const std::string&) {
    return describe_tiff(original).unkept;
  };
  format.rewrite = rewrite_tiff;
  return format;
}());

}  // namespace
}  // namespace weft::formats
