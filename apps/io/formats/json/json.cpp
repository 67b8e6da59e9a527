#include "formats/json/json.hpp"

#include <nlohmann/json.hpp>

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

}  // namespace

Options parse_attributes(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) throw Error("it is not a JSON object");
  return from_json(json).get<Options>();
}

std::string format_value(const Value& value) {
  return to_json(value).dump(-1, ' ', true, Json::error_handler_t::replace);
}

}  // namespace weft::formats
