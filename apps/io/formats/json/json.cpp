#include "formats/json/json.hpp"

#include <nlohmann/json.hpp>

#include "files/c_locale.hpp"

namespace weft::formats {
namespace {

using Json = nlohmann::json;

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
  if (depth > DeepJson::deepest) throw DeepJson();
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

void append_indented(const Value& value, const std::string& line_start, std::string& text) {
  const auto* list = value.get_if<Value::List>();
  const auto* table = value.get_if<Value::Table>();
  const std::size_t count = list != nullptr ? list->size() : table != nullptr ? table->size() : 0;
  if (count == 0) {
    // A path or a plugin's text need not be UTF-8.
    text += to_json(value).dump(-1, ' ', false, Json::error_handler_t::replace);
    return;
  }
  const std::string item_start = line_start + "  ";
  text += list != nullptr ? '[' : '{';
  for (std::size_t i = 0; i < count; ++i) {
    text.append(i > 0 ? "," : "") += item_start;
    if (table != nullptr) {
      append_indented((*table)[i].first, item_start, text);
      text += ": ";
    }
    append_indented(list != nullptr ? (*list)[i] : (*table)[i].second, item_start, text);
  }
  text.append(line_start) += list != nullptr ? ']' : '}';
}

}  // namespace

Options parse_attributes(std::string_view text) {
  const CLocaleScope c_locale;
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) throw Error("it is not a JSON object");
  return from_json(json).get<Options>();
}

std::string format_value(const Value& value) {
  const CLocaleScope c_locale;
  return to_json(value).dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string format_indented(const Value& value) {
  const CLocaleScope c_locale;
  std::string text;
  append_indented(value, "\n", text);
  return text + '\n';
}

}  // namespace weft::formats
