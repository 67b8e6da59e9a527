// No other file includes toml++.
#include "runs/options/config.hpp"

#include <weft/error.hpp>

#include <toml++/toml.h>
#include <algorithm>

#include "files/files.hpp"

namespace weft::io {
namespace {

constexpr Index largest_config = 4 << 20;
constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t longest_list = 100'000;
constexpr std::size_t most_items = 400'000;  // In all lists and tables together.
constexpr std::size_t most_tables = 64'000;  // Each is later filled with its defaults.
constexpr std::size_t longest_key = 1000;    // A longer key is cut short to find its line.

/// The position of the last character of the comment or quoted text that starts at `start`.
std::size_t end_of_text(std::string_view text, std::size_t start) {
  const char opening = text[start];
  if (opening == '#') return std::min(text.find('\n', start), text.size());
  const bool is_multiline = text.substr(start, 3) == std::string(3, opening);
  const std::string closing(is_multiline ? 3 : 1, opening);
  std::size_t i = start + closing.size();
  while (i < text.size() && !text.substr(i).starts_with(closing) &&
         (is_multiline || text[i] != '\n'))
    i += opening == '"' && text[i] == '\\' ? 2 : 1;
  // Multi-line text may end in quotes of its own.
  return is_multiline ? std::min(text.find_first_not_of(opening, i), text.size()) - 1 : i;
}

/// Refuses text that is too large or too deeply nested, before toml++ parses it by recursion. The
/// message of the InputError can follow the text's name.
void check_limits(std::string_view text) {
  std::vector<std::size_t> commas;  // The count within each open bracket.
  std::size_t dots = 0;
  std::size_t items = 0;
  std::size_t tables = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '{' || (commas.empty() && text.substr(i).starts_with("[["))) ++tables;
    if (letter == '[' || letter == ',') ++items;
    if (letter == '#' || letter == '\'' || letter == '"') i = end_of_text(text, i);
    if (letter == '[' || letter == '{') commas.push_back(0);
    if ((letter == ']' || letter == '}') && !commas.empty()) commas.pop_back();
    if (letter == ',' && !commas.empty()) ++commas.back();
    if (letter == '.') ++dots;
    if (std::string_view("=,#\n").find(letter) != std::string_view::npos) dots = 0;
    if (commas.size() + dots > deepest_nesting)
      throw InputError(concat("nests more than ", deepest_nesting, " levels deep"));
    if (!commas.empty() && commas.back() > longest_list)
      throw InputError(concat("has a list of more than ", longest_list, " items; shorten it"));
    if (tables > most_tables)
      throw InputError(concat("has more than ", most_tables, " tables; shorten its lists"));
    if (items > most_items)
      throw InputError(concat("has more than ", most_items, " items in all; shorten its lists"));
  }
}

Value convert(const toml::node& node);

Options convert_table(const toml::table& table) {
  Options items;
  items.reserve(table.size());
  for (const auto& [key, item] : table) items.emplace_back(key.str(), convert(item));
  return items;
}

Value convert(const toml::node& node) {
  if (const auto* boolean = node.as_boolean()) return boolean->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* real = node.as_floating_point()) return real->get();
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* table = node.as_table()) return convert_table(*table);
  if (const auto* array = node.as_array()) {
    Value::List list;
    list.reserve(array->size());
    for (const toml::node& item : *array) list.push_back(convert(item));
    return list;
  }
  return concat(toml::node_view(node));  // A date or a time, as text.
}

/// The node at a path such as "liquid[1].radius", or null. A quoted key may have dots in it.
const toml::node* node_at(const toml::table& table, std::string_view path) {
  const toml::node* whole = table.get(path);
  return whole != nullptr ? whole : table.at_path(path).node();
}

/// A remedy for the mistakes that toml++'s own message does not explain.
std::string hint_for(std::string_view description) {
  const auto mentions = [&](std::string_view words) {
    return description.find(words) != std::string_view::npos;
  };
  if (mentions("escape sequence") || mentions("unicode scalar")) {
    return "; write paths with / or in 'single quotes'";
  }
  if (mentions("\\u00A0")) return "; replace the no-break space with a plain one";
  if (mentions("after '\\r'")) return "; save the file with Unix or Windows line ends";
  if (mentions("parsing value") || mentions("parsing boolean") || mentions("parsing floating")) {
    return "; text needs straight \"quotes\", and a number is written as 0.5";
  }
  if (mentions("saw ','")) return "; a number is written as 1.5, and a list as [1, 5]";
  if (mentions("string 'sweep'")) return "; put it in the [sweep] table, as a list of one";
  return "";
}

}  // namespace

struct Config::Document {
  std::filesystem::path file;
  toml::table root;
};

Config::Config(std::filesystem::path file, std::string_view content) {
  const std::string text =
      formats::reading(file, [&] { return formats::decode_text(content).utf8; });
  prefixing_errors(formats::quote(file) + ' ', [&] { check_limits(text); });
  toml::table root;
  try {
    root = toml::parse(text);
  } catch (const toml::parse_error& failure) {
    throw InputError(concat(file.string(), ':', failure.source().begin.line, ": ",
                            abridge(failure.description(), 200), hint_for(failure.description())));
  }
  values_ = std::make_shared<Options>(convert_table(root));
  document_ = std::make_shared<Document>(Document{std::move(file), std::move(root)});
}

const std::filesystem::path& Config::file() const { return document_->file; }

const Value* Config::find(std::string_view key) const {
  const auto item = std::find_if(values_->rbegin(), values_->rend(),
                                 [&](const auto& one) { return one.first == key; });
  return item != values_->rend() ? &item->second : nullptr;
}

Config Config::without(std::initializer_list<std::string_view> keys) const {
  Options rest;
  std::ranges::copy_if(*values_, std::back_inserter(rest),
                       [&](const auto& item) { return std::ranges::count(keys, item.first) == 0; });
  return part(table_, std::move(rest));
}

Config Config::part(std::string path, Options values) const {
  Config inner = *this;
  inner.table_ = std::move(path);
  inner.values_ = std::make_shared<Options>(std::move(values));
  return inner;
}

int Config::line_of(std::string_view key) const {
  const toml::table& root = document_->root;
  const toml::table* own = table_.empty() ? nullptr : root.at_path(table_).as_table();
  for (std::size_t end = std::min(key.size(), longest_key); end != std::string::npos && end > 0;
       end = key.find_last_of(".[", end - 1)) {
    for (const toml::table* table : {own, &root}) {
      if (const toml::node* node = table != nullptr ? node_at(*table, key.substr(0, end)) : nullptr)
        return static_cast<int>(node->source().begin.line);
    }
  }
  return 0;
}

std::string Config::place_of(std::string_view key) const {
  const int line = line_of(key);
  return line > 0 ? concat(file().string(), ':', line) : file().string();
}

Config read_config(const std::filesystem::path& file) {
  return {file, formats::read_file(file, largest_config)};
}

Value parse_setting(const std::string& text) {
  // A batch's path may start with {name}, which is never a TOML table.
  if (text.find_first_of("[{\"'") != 0 || text.starts_with("{name}")) return text;
  check_limits(text);
  try {
    const toml::table parsed = toml::parse("value = " + text);
    if (parsed.size() > 1) throw InputError("has further keys after its value");
    return convert(*parsed.get("value"));
  } catch (const toml::parse_error& failure) {
    throw InputError(concat("starts as TOML, and is none (", abridge(failure.description(), 200),
                            "); close its brackets and quotes, and put text in quotes"));
  }
}

}  // namespace weft::io
