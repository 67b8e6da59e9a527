// The one file that sees toml++.
#include "config.hpp"

#include <weft/error.hpp>

#include <toml++/toml.h>

#include "formats/files.hpp"

namespace weft::cli {
namespace {

constexpr Index largest_config = 4 << 20;
constexpr int deepest_nesting = 32;

/// toml++ goes down into a value, and into a dotted key, by recursion.
bool is_too_deep(std::string_view text) {
  int brackets = 0;
  int dots = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '#' || letter == '\'' || letter == '"') {
      const char end = letter == '#' ? '\n' : letter;
      for (++i; i < text.size() && text[i] != end && text[i] != '\n'; ++i)
        i += end == '"' && text[i] == '\\' ? 1 : 0;
    }
    brackets += letter == '[' || letter == '{'                     ? 1
                : (letter == ']' || letter == '}') && brackets > 0 ? -1
                                                                   : 0;
    dots = letter == '.'                                                      ? dots + 1
           : std::string_view("=,#\n").find(letter) != std::string_view::npos ? 0
                                                                              : dots;
    if (brackets + dots > deepest_nesting) return true;
  }
  return false;
}

Value convert(const toml::node& node, const std::string& path, std::map<std::string, int>& lines) {
  lines[path] = static_cast<int>(node.source().begin.line);
  if (const auto* boolean = node.as_boolean()) return boolean->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* array = node.as_array()) {
    Value::List list;
    for (const toml::node& item : *array) {
      list.push_back(convert(item, concat(path, '[', list.size(), ']'), lines));
    }
    return list;
  }
  if (const auto* table = node.as_table()) {
    Value::Table items;
    for (const auto& [key, item] : *table) {
      const std::string name(key.str());
      items.emplace_back(name, convert(item, path.empty() ? name : concat(path, '.', name), lines));
    }
    return items;
  }
  return concat(toml::node_view(node));  // A date or a time, as text.
}

/// The mistakes that TOML's own words do not explain.
std::string hint_for(std::string_view description) {
  const auto mentions = [&](std::string_view words) {
    return description.find(words) != std::string_view::npos;
  };
  if (mentions("escape sequence") || mentions("unicode scalar")) {
    return "; write paths with / or in 'single quotes'";
  }
  if (mentions("utf-8")) return "; save the file as UTF-8";
  if (mentions("parsing value") || mentions("parsing boolean") || mentions("parsing floating")) {
    return "; text needs straight \"quotes\", and a number is written as 0.5";
  }
  if (mentions("saw ','")) return "; a number is written as 1.5, and a list as [1, 5]";
  if (mentions("string 'sweep'")) return "; put it in the [sweep] table, as a list of one";
  return "";
}

}  // namespace

Config read_config(const std::filesystem::path& file) {
  return parse_config(file, formats::read_file(file, largest_config));
}

Config parse_config(const std::filesystem::path& file, std::string_view content) {
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    throw InputError(concat(formats::quote(file), " is UTF-16; save it as UTF-8"));
  }
  if (is_too_deep(content))
    throw InputError(
        concat(formats::quote(file), " nests more than ", deepest_nesting, " levels deep"));
  Config config{file, {}, {}};
  try {
    config.values = convert(toml::parse(content), "", config.lines).get<Options>();
  } catch (const toml::parse_error& failure) {
    throw InputError(concat(file.string(), ':', failure.source().begin.line, ": ",
                            failure.description(), hint_for(failure.description())));
  }
  return config;
}

Value Config::take(const std::string& key) {
  const auto item = std::ranges::find(values, key, &Options::value_type::first);
  if (item == values.end()) return {};
  Value value = std::move(item->second);
  values.erase(item);
  return value;
}

Config Config::part(const std::string& path, Options table) const {
  Config inner{file, std::move(table), lines};
  for (const auto& [key, line] : lines) {
    if (key.starts_with(path + '.')) inner.lines[key.substr(path.size() + 1)] = line;
  }
  return inner;
}

std::string Config::place_of(const std::string& key) const {
  // A key that is missing has no line, but the table that lacks it may have.
  for (std::size_t end = key.size(); end != std::string::npos && end > 0;
       end = key.find_last_of(".[", end - 1)) {
    if (const auto line = lines.find(key.substr(0, end)); line != lines.end())
      return concat(file.string(), ':', line->second);
  }
  return file.string();
}

Value parse_setting(const std::string& text) {
  if (text.find_first_of("[{\"'") != 0 || is_too_deep(text)) return text;
  try {
    std::map<std::string, int> lines;
    return convert(*toml::parse("value = " + text).get("value"), "", lines);
  } catch (const toml::parse_error&) {
    return text;
  }
}

}  // namespace weft::cli
