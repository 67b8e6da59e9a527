#include "runs/batches/pattern_note.hpp"

#include "files/files.hpp"
#include "formats/json/json.hpp"
#include "runs/options/path_text.hpp"
#include "runs/records/output_record.hpp"

namespace weft::io {
namespace {

constexpr Index pattern_note_version = 1;

std::filesystem::path note_path(const std::filesystem::path& folder) {
  return record_path(folder / ".pattern");
}

}  // namespace

std::optional<PatternNote> PatternNote::read(const std::filesystem::path& folder) try {
  const Options table = formats::parse_attributes(formats::read_file(note_path(folder), 1 << 20));
  const auto* version = find_item<Index>(table, "version");
  const auto* step = find_item<std::string>(table, "step");
  const auto* input = find_item<std::string>(table, "input");
  const auto* root = find_item<std::string>(table, "root");
  if (version == nullptr || *version != pattern_note_version || step == nullptr ||
      input == nullptr || root == nullptr)
    return std::nullopt;
  return PatternNote{*step, *input, tidy_path(folder / *root)};
} catch (const Error&) {
  return std::nullopt;
}

void PatternNote::write(const std::filesystem::path& folder) const try {
  store_record(note_path(folder),
               formats::format_value(Options{{"version", pattern_note_version},
                                             {"step", step},
                                             {"input", input},
                                             {"root", path_seen_from(folder, root).string()}}) +
                   '\n');
} catch (const std::system_error&) {
  return;  // The outputs' records warn of it.
}

}  // namespace weft::io
