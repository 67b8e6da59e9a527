// Registers FITS.
#include "formats/codec_module.hpp"
#include "formats/fits/fits.hpp"
#include "formats/format.hpp"

namespace weft::formats {
namespace {

const CodecModule fits_module("FITS", "cfitsio", "libcfitsio-dev");

Source write_fits_in_place(const WriteRequest& request, std::string_view original,
                           const FileOptions& read_with) {
  const FitsHdu hdu = fits_module.load<FitsCodec>().locate(original, read_with.hdu);
  return [original, hdu, &data = request.data](const Sink& sink) {
    rewrite_fits(original, hdu, data.tensor, sink);
  };
}

const RegisteredFormat fits_format({
    .name = "FITS",
    .extensions = {".fits", ".fit", ".fts"},
    .kinds = {PortKind::array},
    .part_option = "hdu",
    .recognise =
        [](std::string_view content, const std::string&) {
          return content.starts_with("SIMPLE  =") ? Match::signature : Match::none;
        },
    .read =
        [](std::string_view content, PortKind, const FileOptions& options) {
          return Decoded{fits_module.load<FitsCodec>().decode(content, options.hdu)};
        },
    .write = [](const WriteRequest& request) -> Source {
      return [&data = request.data](const Sink& sink) { encode_fits(data, sink); };
    },
    .rewrite = write_fits_in_place,
});

}  // namespace
}  // namespace weft::formats
