#include "files/text.hpp"
#include "formats/json/json.hpp"
#include "formats/numpy/npy.hpp"
#include "formats/numpy/zip.hpp"

namespace weft::formats {
namespace {

constexpr std::string_view npy_suffix = ".npy";
constexpr std::string_view attributes_entry = "attributes.npy";

void add_entry(const ZipEntry& entry, OwnedData& result) {
  if (!entry.name.ends_with(npy_suffix)) {
    throw Error("it is not an NPY array; unpack the archive, or save a spreadsheet as CSV");
  }
  OwnedData unpacked;
  const std::string_view content = extract(entry, unpacked);
  if (const auto text = entry.name == attributes_entry ? decode_npy_text(content) : std::nullopt) {
    result.attributes = parse_attributes(*text);
    return;
  }
  const OwnedData array = decode_npy(content);
  const auto& memory = array.memory.empty() ? unpacked.memory : array.memory;
  result.memory.insert(result.memory.end(), memory.begin(), memory.end());
  result.arrays.emplace_back(entry.name.substr(0, entry.name.size() - npy_suffix.size()),
                             array.tensor);
}

}  // namespace

OwnedData decode_npz(std::string_view content) {
  OwnedData result;
  for (const ZipEntry& entry : list_zip(content)) {
    try {
      add_entry(entry, result);
    } catch (const Error& failure) {
      throw Error(concat("its entry ", excerpt(entry.name), ": ", failure.what()));
    }
  }
  if (result.arrays.empty()) throw Error("it holds no arrays");
  return result;
}

void encode_npz(const Data& data, const Sink& sink) {
  ZipWriter zip(sink);
  for (const auto& array : data.arrays) {
    const std::string name = concat(array.first, npy_suffix);
    if (name == attributes_entry) throw Error("an array cannot be named 'attributes'");
    zip.add(name, [&](const Sink& entry) { encode_npy(array.second, entry); });
  }
  const std::string ascii = format_value(data.attributes);
  zip.add(attributes_entry, [&](const Sink& entry) { encode_npy_text(ascii, entry); });
  zip.finish();
}

}  // namespace weft::formats
