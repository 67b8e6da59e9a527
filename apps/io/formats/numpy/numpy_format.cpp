// Registers NPY and NPZ.
#include "formats/format.hpp"
#include "formats/numpy/npy.hpp"

namespace weft::formats {
namespace {

const RegisteredFormat npy_format({
    .name = "NPY",
    .extensions = {".npy"},
    .kinds = {PortKind::array, PortKind::image, PortKind::mask},
    .holds_complex = true,
    .recognise =
        [](std::string_view content, const std::string&) {
          return content.starts_with(npy_signature) ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions& options) { return Decoded{decode_npy(content, options.note)}; },
    .write = [](const WriteRequest& request) -> Source {
      return [&data = request.data](const Sink& sink) { encode_npy(data.tensor, sink); };
    },
    .header = npy_header,
});

const RegisteredFormat npz_format({
    .name = "NPZ",
    .extensions = {".npz"},
    .kinds = {PortKind::arrays},
    .holds_complex = true,
    .recognise =
        [](std::string_view content, const std::string&) {
          const bool is_zip = content.starts_with("PK\3\4") || content.starts_with("PK\5\6");
          return is_zip ? Match::signature : Match::none;
        },
    .read = [](std::string_view content, PortKind,
               const FileOptions& options) { return Decoded{decode_npz(content, options)}; },
    .write = [](const WriteRequest& request) { return encode_npz(request.data); },
    .load_writer = load_zip_module,
    .loss_in_place = [](std::string_view original,
                        const std::string&) { return npz_entries_left_out(original); },
});

}  // namespace
}  // namespace weft::formats
