#include <map>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "formats/json/json.hpp"
#include "formats/numpy/npy.hpp"
#include "formats/numpy/zip.hpp"

namespace weft::formats {
namespace {

const CodecModule zip_module("NPZ", "zip", "libzip-dev");

constexpr std::string_view npy_suffix = ".npy";
constexpr std::string_view attributes_entry = "attributes.npy";

/// Returns false if the entry is left out. Like NumPy, it goes by the content and not by the name.
bool add_npz_entry(const ZipEntry& entry, const Note& note, OwnedData& result) {
  if (!entry.content.starts_with(npy_signature)) return false;
  if (const auto text =
          entry.name == attributes_entry ? decode_npy_text(entry.content) : std::nullopt) {
    // Text that is not a JSON object is somebody else's.
    if (!trim(*text).starts_with('{')) return false;
    result.attributes = parse_attributes(*text);
    return true;
  }
  if (is_npy_annotation(entry.content)) return false;
  const OwnedData array = decode_npy(entry.content, note);
  result.memory.push_back(array.memory.empty() ? entry.owner : array.memory.front());
  const std::size_t suffix = entry.name.ends_with(npy_suffix) ? npy_suffix.size() : 0;
  result.arrays.emplace_back(entry.name.substr(0, entry.name.size() - suffix), array.tensor);
  return true;
}

/// Returns words for the entries that are left out, or an empty text.
std::string read_npz(std::string_view content, const FileOptions& options, OwnedData& result) {
  const std::vector<ZipEntry> entries = zip_module.load<ZipCodec>().read(content, options.threads);
  // An entry that was appended replaces an earlier one of its name.
  std::map<std::string_view, const ZipEntry*> latest;
  for (const ZipEntry& entry : entries) latest[entry.name] = &entry;
  std::vector<std::string> left_out;
  for (const ZipEntry& entry : entries) {
    if (latest[entry.name] != &entry) continue;
    try {
      if (!add_npz_entry(entry, options.note, result)) left_out.push_back(excerpt(entry.name));
    } catch (const Error& failure) {
      throw Error(concat("its entry ", excerpt(entry.name), ": ", failure.what()));
    }
  }
  if (left_out.empty()) return "";
  return concat("the entry ", left_out[0],
                left_out.size() > 1 ? concat(" and ", left_out.size() - 1, " more") : "");
}

}  // namespace

OwnedData decode_npz(std::string_view content, const FileOptions& options) {
  OwnedData result;
  const std::string left_out = read_npz(content, options, result);
  if (result.arrays.empty() && left_out.empty()) throw Error("it holds no arrays");
  if (result.arrays.empty()) {
    throw Error(concat("it holds no NPY array of numbers, only ", left_out,
                       "; unpack the archive, or save a spreadsheet as CSV"));
  }
  if (!left_out.empty())
    options.note(concat("holds more than arrays of numbers; Weft leaves out ", left_out));
  return result;
}

std::string npz_entries_left_out(std::string_view content) {
  OwnedData ignored;
  return read_npz(content, {}, ignored);
}

Source encode_npz(const Data& data) {
  std::vector<NewZipEntry> entries;
  for (const auto& [name, array] : data.arrays) {
    entries.push_back({concat(name, npy_suffix), npy_header(array.dtype(), array.shape()), array});
    if (entries.back().name == attributes_entry)
      throw InputError("an array cannot be named 'attributes'");
  }
  entries.push_back(
      {std::string(attributes_entry), encode_npy_text(format_value(data.attributes))});
  return [entries = std::move(entries)](const Sink& sink) {
    zip_module.load<ZipCodec>().write(entries, sink);
  };
}

void load_zip_module() { static_cast<void>(zip_module.load<ZipCodec>()); }

}  // namespace weft::formats
