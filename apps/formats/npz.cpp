#include <nlohmann/json.hpp>

#include "formats/npy.hpp"
#include "formats/text.hpp"
#include "formats/zip.hpp"

namespace weft::formats {
namespace {

using Json = nlohmann::json;

constexpr std::string_view extension = ".npy";
constexpr std::string_view attributes_entry = "attributes.npy";

Json to_json(const Value& value) {
  if (const auto* boolean = value.get_if<bool>()) return *boolean;
  if (const auto* integer = value.get_if<Index>()) return *integer;
  if (const auto* real = value.get_if<double>()) return *real;
  if (const auto* text = value.get_if<std::string>()) return *text;
  Json json;
  if (const auto* list = value.get_if<Value::List>()) {
    json = Json::array();
    for (const Value& item : *list) json.push_back(to_json(item));
  } else if (const auto* table = value.get_if<Value::Table>()) {
    json = Json::object();
    for (const auto& [key, item] : *table) json[key] = to_json(item);
  }
  return json;
}

Value from_json(const Json& json, int depth = 0) {
  constexpr int deepest = 32;  // Whatever handles a Value recurses.
  if (depth > deepest) throw Error("it is nested too deeply");
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<Index>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    Value::List list;
    for (const Json& item : json) list.push_back(from_json(item, depth + 1));
    return list;
  }
  if (!json.is_object()) return {};
  Value::Table table;
  for (const auto& [key, item] : json.items()) table.emplace_back(key, from_json(item, depth + 1));
  return table;
}

Options parse_attributes(const std::string& text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) throw Error("it is not a JSON object");
  return from_json(json).get<Options>();
}

void add_entry(const ZipEntry& entry, OwnedData& result) {
  if (!entry.name.ends_with(extension)) {
    throw Error("it is not an NPY array; unpack the archive, or save a spreadsheet as CSV");
  }
  OwnedData unpacked;
  const std::string_view content = extract(entry, unpacked);
  if (const auto text = entry.name == attributes_entry ? decode_npy_text(content) : std::nullopt) {
    result.attributes = parse_attributes(*text);
    return;
  }
  const OwnedData array = decode_npy(content);
  const auto& storage = array.storage.empty() ? unpacked.storage : array.storage;
  result.storage.insert(result.storage.end(), storage.begin(), storage.end());
  result.arrays.emplace_back(entry.name.substr(0, entry.name.size() - extension.size()),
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
    const std::string name = concat(array.first, extension);
    if (name == attributes_entry) throw Error("an array cannot be named 'attributes'");
    zip.add(name, [&](const Sink& entry) { encode_npy(array.second, entry); });
  }
  const std::string ascii =
      to_json(data.attributes).dump(-1, ' ', true, Json::error_handler_t::replace);
  zip.add(attributes_entry, [&](const Sink& entry) { encode_npy_text(ascii, entry); });
  zip.finish();
}

}  // namespace weft::formats
