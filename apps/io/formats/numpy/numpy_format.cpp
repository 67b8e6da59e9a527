// Registers NPY and NPZ.
#include "formats/format.hpp"
#include "formats/numpy/npy.hpp"

namespace weft::formats {
namespace {

const RegisteredFormat npy_format({
    .name = "NPY",
    .extensions = {".npy"},
    .kinds = {PortKind::array, PortKind::image, PortKind::mask},
    .recognise =
        [](std::string_view content, const std::string&) {
          return content.starts_with(npy_signature) ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions&) { return Decoded{decode_npy(content)}; },
    .write = [](const WriteRequest& request) -> Source {
      return [&data = request.data](const Sink& sink) { encode_npy(data.tensor, sink); };
    },
    .header = npy_header,
});

const RegisteredFormat npz_format({
    .name = "NPZ",
    .extensions = {".npz"},
    .kinds = {PortKind::arrays},
    .recognise =
        [](std::string_view content, const std::string&) {
          const bool is_zip = content.starts_with("PK\3\4") || content.starts_with("PK\5\6");
          return is_zip ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions&) { return Decoded{decode_npz(content)}; },
    .write = [](const WriteRequest& request) -> Source {
      return [&data = request.data](const Sink& sink) { encode_npz(data, sink); };
    },
});

}  // namespace
}  // namespace weft::formats
