#include <weft/options.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <optional>
#include <string_view>

namespace weft {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* first = std::to_address(text.begin());
  const auto [end, error] = std::from_chars(first, first + text.size(), number);
  if (error != std::errc() || end != first + text.size()) return std::nullopt;
  return number;
}

std::optional<double> as_real(const Value& value) {
  if (const auto* integer = value.get_if<std::int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = value.get_if<double>()) return *real;
  if (const auto* text = value.get_if<std::string>()) return parse<double>(*text);
  return std::nullopt;
}

std::optional<std::int64_t> as_integer(const Value& value) {
  if (const auto* integer = value.get_if<std::int64_t>()) return *integer;
  if (const auto* text = value.get_if<std::string>()) {
    if (const auto integer = parse<std::int64_t>(*text)) return integer;
  }
  // 1.0 and 1e6 are whole numbers too, as far as a double holds them exactly.
  const auto real = as_real(value);
  if (!real || *real != std::trunc(*real) || std::abs(*real) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

Value::List split(const std::string& text) {
  Value::List items;
  for (std::size_t begin = 0; !text.empty() && begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    items.emplace_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return items;
}

[[noreturn]] void refuse(const std::string& key, const std::string& wanted, const Value& value) {
  throw OptionError(key, concat("must be ", wanted, ", not ", excerpt(to_string(value))));
}

void check_bounds(const OptionInfo& option, const std::string& key, double number) {
  if (number < option.minimum) refuse(key, "at least " + to_string(option.minimum), number);
  if (number > option.maximum) refuse(key, "at most " + to_string(option.maximum), number);
}

Options resolve_table(const std::vector<OptionInfo>& declared, const Options& given,
                      const std::string& prefix);

Value resolve_item(const OptionInfo& option, const std::string& key, const Value& value) {
  switch (option.type) {
    case ValueType::boolean:
      if (value == Value(true) || value == Value("true")) return true;
      if (value == Value(false) || value == Value("false")) return false;
      refuse(key, "true or false", value);
    case ValueType::integer: {
      const auto integer = as_integer(value);
      if (!integer) refuse(key, "a whole number", value);
      check_bounds(option, key, static_cast<double>(*integer));
      return *integer;
    }
    case ValueType::real: {
      const auto real = as_real(value);
      if (!real || !std::isfinite(*real)) refuse(key, "a finite number", value);
      check_bounds(option, key, *real);
      return *real;
    }
    case ValueType::table:
      if (value.type() != ValueType::table) refuse(key, "a table", value);
      return resolve_table(option.fields, value.get<Options>(), key + ".");
    default: {
      const auto* text = value.get_if<std::string>();
      if (option.choices.empty()) {
        if (text == nullptr) refuse(key, "text in quotes", value);
      } else if (text == nullptr || std::ranges::count(option.choices, *text) == 0) {
        refuse(key, "one of " + join(option.choices), value);
      }
      return value;
    }
  }
}

Value resolve_option(const OptionInfo& option, const std::string& key, const Value& value) {
  if (option.length == WEFT_SCALAR) return resolve_item(option, key, value);

  const auto* given = value.get_if<Value::List>();
  const auto* text = value.get_if<std::string>();
  Value::List made;
  if (given == nullptr) given = &(made = text != nullptr ? split(*text) : Value::List{value});
  if (option.length != WEFT_ANY_LENGTH && std::ssize(*given) != option.length) {
    refuse(key, concat(option.length, " values with commas between them"), value);
  }
  Value::List items;
  for (const Value& item : *given)
    items.push_back(resolve_item(option, concat(key, '[', items.size(), ']'), item));
  return items;
}

Options resolve_table(const std::vector<OptionInfo>& declared, const Options& given,
                      const std::string& prefix) {
  std::vector<std::string> names;
  names.reserve(declared.size());
  for (const OptionInfo& option : declared) names.push_back(option.name);
  for (const auto& [name, value] : given) {
    if (std::ranges::count(names, name) == 0) {
      const auto by_flag =
          std::ranges::find_if(declared, [&letter = name](const OptionInfo& option) {
            return letter == std::string{option.flag};
          });
      // The letter of a short flag is a near miss of that option's name.
      const std::string& word = by_flag != declared.end() ? by_flag->name : name;
      throw OptionError(prefix + name, "is unknown" + did_you_mean(word, names));
    }
  }

  Options resolved;
  for (const OptionInfo& option : declared) {
    const std::string key = prefix + option.name;
    const Value* value = &option.default_value;
    for (const auto& [name, candidate] : given) {
      if (name == option.name && candidate.type() != ValueType::none) value = &candidate;
    }
    const bool absent = value->type() == ValueType::none;
    if (absent && option.required) throw OptionError(key, "is required");
    resolved.emplace_back(option.name, absent ? Value() : resolve_option(option, key, *value));
  }
  return resolved;
}

}  // namespace

Options resolve(const std::vector<OptionInfo>& declared, const Options& given) {
  return resolve_table(declared, given, "");
}

std::string to_string(const Value& value) {
  std::vector<std::string> items;
  switch (value.type()) {
    case ValueType::boolean:
      return value.get<bool>() ? "true" : "false";
    case ValueType::integer:
      return std::to_string(value.get<std::int64_t>());
    case ValueType::real:
      return concat(std::setprecision(15), value.get<double>());
    case ValueType::text:
      return value.get<std::string>();
    case ValueType::list:
      for (const Value& item : value.get<Value::List>()) items.push_back(to_string(item));
      return join(items, ",");
    case ValueType::table:
      for (const auto& [key, item] : value.get<Options>()) {
        items.push_back(key + " = " + to_string(item));
      }
      return concat('{', join(items), '}');
    default:
      return "";
  }
}

}  // namespace weft
