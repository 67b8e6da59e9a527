#include "runs/options/config_writer.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "formats/json/json.hpp"

namespace weft::io {
namespace {

/// JSON spells numbers and text as TOML does, but for the character DEL.
std::string toml_scalar(const Value& value) {
  std::string text = formats::format_indented(value);
  text.pop_back();
  return boost::replace_all_copy(text, "\x7F", "\\u007F");
}

std::string toml_key(const std::string& key) {
  constexpr const char* plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
  return !key.empty() && key.find_first_not_of(plain) == std::string::npos ? key : toml_scalar(key);
}

std::string toml_inline(const Value& value) {
  std::vector<std::string> items;
  if (const auto* list = value.get_if<Value::List>()) {
    for (const Value& item : *list) items.push_back(toml_inline(item));
    return '[' + join(items) + ']';
  }
  const auto* table = value.get_if<Options>();
  if (table == nullptr) return toml_scalar(value);
  for (const auto& [key, item] : *table) {
    if (item.type() != ValueType::none) items.push_back(toml_key(key) + " = " + toml_inline(item));
  }
  return '{' + join(items) + '}';
}

bool is_list_of_tables(const Value& value) {
  const auto* list = value.get_if<Value::List>();
  const auto is_table = [](const Value& item) { return item.type() == ValueType::table; };
  return list != nullptr && !list->empty() && std::ranges::all_of(*list, is_table);
}

/// Tables get headings down to `depth` levels, and are inline below that.
void append_table(const Options& table, const std::string& prefix, int depth, std::string& text) {
  const auto has_heading = [&](const Value& value) {
    return depth > 0 && (value.type() == ValueType::table || is_list_of_tables(value));
  };
  for (const auto& [key, value] : table) {
    if (value.type() != ValueType::none && !has_heading(value))
      text += toml_key(key) + " = " + toml_inline(value) + '\n';
  }
  for (const auto& [key, value] : table) {
    if (!has_heading(value)) continue;
    const std::string name = prefix + toml_key(key);
    const bool is_list = value.type() == ValueType::list;
    for (const Value& item : is_list ? value.get<Value::List>() : Value::List{value}) {
      text += is_list ? "\n[[" + name + "]]\n" : "\n[" + name + "]\n";
      append_table(item.get<Options>(), name + '.', depth - 1, text);
    }
  }
}

}  // namespace

std::string format_toml(const Options& table) {
  std::string text;
  append_table(table, "", 2, text);
  return text;
}

}  // namespace weft::io
