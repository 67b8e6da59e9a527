// Registers FITS.
#include "formats/codec_module.hpp"
#include "formats/fits/fits.hpp"
#include "formats/format.hpp"

namespace weft::formats {
namespace {

const CodecModule fits_module("FITS", "cfitsio", "libcfitsio-dev");

const FitsCodec& fits_codec() { return fits_module.load<FitsCodec>(); }

const RegisteredFormat fits_format({
    .name = "FITS",
    .extensions = {".fits", ".fit", ".fts"},
    .kinds = {PortKind::array},
    .part_option = "hdu",
    .recognise =
        [](std::string_view content, const std::string&) {
          return content.starts_with("SIMPLE  =") ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions& options) { return Decoded{fits_codec().read(content, options)}; },
    .write = [](const WriteRequest& request) -> Source {
      return [&data = request.data](const Sink& sink) { fits_codec().write(data, sink); };
    },
    .load_writer = fits_codec,
    .rewrite =
        [](const WriteRequest& request, std::string_view original, const FileOptions& read_with) {
          return fits_codec().rewrite(original, read_with, request.data.tensor);
        },
});

}  // namespace
}  // namespace weft::formats
