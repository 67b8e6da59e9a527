// Registers CSV and TSV.
#include "formats/csv/csv.hpp"
#include "formats/format.hpp"

namespace weft::formats {
namespace {

// Text has no signature, and a header such as "BMI" or "P3,P4" starts as an image does.
Match recognise_csv(std::string_view content, const std::string& extension) {
  const bool is_named = extension == ".csv" || extension == ".tsv";
  const bool is_text = content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF") ||
                       content.substr(0, 256).find('\0') == std::string_view::npos;
  if (is_text && (is_named || extension == ".txt")) return Match::extension;
  return is_named || (is_text && format_with_extension(extension) == nullptr) ? Match::guess
                                                                              : Match::none;
}

const RegisteredFormat csv_format({
    .name = "CSV",
    .extensions = {".csv", ".tsv"},
    .kinds = {PortKind::array},
    .part_option = "columns",
    .recognise = recognise_csv,
    .read = [](std::string_view content, PortKind,
               const FileOptions& options) { return Decoded{decode_csv(content, options)}; },
    .write =
        [](const WriteRequest& request) {
          return encode_csv(request.data, request.extension == ".tsv");
        },
    .rewrite =
        [](const WriteRequest& request, std::string_view original, const FileOptions& read_with) {
          return source_of(rewrite_csv(original, read_with, request.data.tensor));
        },
});

const RegisteredFormat csv_columns_format({
    .name = "CSV columns",
    .extensions = {},
    .kinds = {PortKind::curves},
    .default_for = {PortKind::curves},
    .read =
        [](std::string_view content, PortKind, const FileOptions& options) {
          return Decoded{decode_csv_columns(content, options)};
        },
});

}  // namespace
}  // namespace weft::formats
