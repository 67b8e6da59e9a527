#include "runs/options/nested_values.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>

namespace weft::io {
namespace {

using KeyParts = std::span<const std::string>;

/// The names and the numbers in a key, of which the first is the option's name.
std::vector<std::string> parts_of_key(const std::string& key) {
  std::vector<std::string> parts(1);
  for (const char letter : key) {
    if (letter == '.' || letter == '[') {
      parts.emplace_back();
    } else if (letter != ']') {
      parts.back() += letter;
    }
  }
  return parts;
}

std::optional<std::size_t> position_in(const std::string& part) {
  std::size_t position = 0;
  const auto [end, failure] = std::from_chars(part.data(), part.data() + part.size(), position);
  if (failure != std::errc() || end != part.data() + part.size()) return std::nullopt;
  return position;
}

/// The items of a list, which may have been given as one table, or as text with commas.
Value::List items_in(const OptionInfo& option, const Value& value) {
  if (value.type() == ValueType::none) return {};
  if (value.type() == ValueType::table) return {value};
  if (const auto* items = value.get_if<Value::List>()) return *items;
  return resolve({option}, {{option.name, value}})[0].second.get<Value::List>();
}

/// `reached` is the key of `given`, and `rest` leads on from there.
Value replace_part(OptionInfo option, const Value& given, const std::string& reached, KeyParts rest,
                   const std::function<Value(const OptionInfo&)>& make_part) {
  if (rest.empty()) return make_part(option);
  const Value value = given.type() != ValueType::none ? given : option.default_value;
  if (option.length != WEFT_SCALAR) {
    Value::List items = items_in(option, value);
    const auto position = position_in(rest[0]);
    if (!position)
      throw OptionError(reached, concat("is a list; name an item, as in ", option.name, ".0"));
    if (*position >= items.size()) {
      throw OptionError(reached, concat("has no item ", rest[0], "; it has ", items.size(),
                                        ", and they count from 0"));
    }
    option.length = WEFT_SCALAR;
    option.default_value = {};
    items[*position] = replace_part(option, items[*position], concat(reached, '[', rest[0], ']'),
                                    rest.subspan(1), make_part);
    return items;
  }
  if (option.type != ValueType::table)
    throw OptionError(reached, concat("is no table or list, so it has no ", excerpt(rest[0])));
  if (value.type() != ValueType::none && value.type() != ValueType::table)
    throw OptionError(reached, "must be a table");
  Options table = value.type() == ValueType::table ? value.get<Options>() : Options();
  const std::string key = concat(reached, '.', rest[0]);
  const auto field = std::ranges::find(option.fields, rest[0], &OptionInfo::name);
  if (field == option.fields.end()) {
    std::vector<std::string> names(option.fields.size());
    std::ranges::transform(option.fields, names.begin(), &OptionInfo::name);
    throw OptionError(key, "is unknown" + did_you_mean(rest[0], names));
  }
  auto item = std::ranges::find(table, rest[0], &Options::value_type::first);
  if (item == table.end()) item = table.insert(item, {rest[0], {}});
  item->second = replace_part(*field, item->second, key, rest.subspan(1), make_part);
  return table;
}

}  // namespace

std::string head_of(const std::string& key) { return key.substr(0, key.find_first_of(".[")); }

std::string bracketed(const std::string& key) {
  std::string spelled;
  for (const std::string& part : parts_of_key(key)) {
    const char* dot = spelled.empty() ? "" : ".";
    spelled += position_in(part) ? '[' + part + ']' : dot + part;
  }
  return spelled;
}

Value with_part(const OptionInfo& option, const Value& whole, const std::string& key,
                const std::function<Value(const OptionInfo&)>& make_part) {
  const std::vector<std::string> parts = parts_of_key(key);
  return replace_part(option, whole, option.name, KeyParts(parts).subspan(1), make_part);
}

Value part_of(const Options& table, const std::string& key) {
  const Value whole = table;
  const Value* value = &whole;
  for (const std::string& part : parts_of_key(key)) {
    if (const auto* items = value->get_if<Value::List>()) {
      const std::size_t position = position_in(part).value_or(items->size());
      if (position >= items->size()) return {};
      value = &(*items)[position];
    } else if (const auto* inner = value->get_if<Options>()) {
      const auto item = std::ranges::find(*inner, part, &Options::value_type::first);
      if (item == inner->end()) return {};
      value = &item->second;
    } else {
      return {};
    }
  }
  return *value;
}

bool names_files(const OptionInfo& option) {
  return !option.read_into.empty() || std::ranges::any_of(option.fields, names_files);
}

Value with_files_renamed(const OptionInfo& option, const Value& value, const std::string& key,
                         const Renaming& rename) {
  if (!names_files(option)) return value;
  if (const auto* list = value.get_if<Value::List>()) {
    Value::List items;
    for (const Value& item : *list)
      items.push_back(
          with_files_renamed(option, item, concat(key, '[', items.size(), ']'), rename));
    return items;
  }
  if (const auto* given = value.get_if<Options>()) {
    Options table = *given;
    for (auto& [name, item] : table) {
      const auto field = std::ranges::find(option.fields, name, &OptionInfo::name);
      if (field != option.fields.end() && names_files(*field))
        item = with_files_renamed(*field, item, concat(key, '.', name), rename);
    }
    return table;
  }
  const auto* text = value.get_if<std::string>();
  return text != nullptr && !option.read_into.empty() ? rename(option, key, *text) : value;
}

}  // namespace weft::io
