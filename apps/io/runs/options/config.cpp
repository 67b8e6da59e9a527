// No other file includes toml++.
#include "runs/options/config.hpp"

#include <weft/error.hpp>

#include <toml++/toml.h>
#include <algorithm>
#include <optional>

#include "files/files.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

constexpr Index largest_config = 4 << 20;
constexpr std::size_t deepest_nesting = 32;
constexpr std::size_t longest_list = 100'000;
constexpr std::size_t most_items = 400'000;  // In all lists and tables together.
constexpr std::size_t most_tables = 64'000;  // Each is later filled with its defaults.
constexpr std::size_t longest_key = 1000;    // A longer key is cut short to find its line.
constexpr std::size_t most_included = 100;
/// A run's record spells out every default and lists every input, so it may be this much larger.
constexpr std::size_t record_allowance = 16;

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
  const std::size_t scale = text.starts_with(record_heading) ? record_allowance : 1;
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
    if (!commas.empty() && commas.back() > scale * longest_list)
      throw InputError(concat("has a list of more than ", longest_list, " items; shorten it"));
    if (tables > scale * most_tables)
      throw InputError(concat("has more than ", most_tables, " tables; shorten its lists"));
    if (items > scale * most_items)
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

toml::table parse_file(const std::filesystem::path& file, std::string_view content) {
  const std::string text =
      formats::reading(file, [&] { return formats::decode_text(content).utf8; });
  prefixing_errors(formats::quote(file) + ' ', [&] { check_limits(text); });
  try {
    return toml::parse(text, file.string());
  } catch (const toml::parse_error& failure) {
    throw InputError(concat(file.string(), ':', failure.source().begin.line, ": ",
                            abridge(failure.description(), 200), hint_for(failure.description())));
  }
}

std::string read_config_text(const std::filesystem::path& file) {
  const std::size_t scale = is_run_record(file) ? record_allowance : 1;
  return formats::read_file(file, largest_config * static_cast<Index>(scale));
}

/// If `root` is a run's record, this leaves its options and its operation there, and returns the
/// rest.
std::optional<Options> take_record(toml::table& root, const std::filesystem::path& file) {
  if (root["format"] != "weft-run" || !root["options"].is_table()) return std::nullopt;
  if (root["format-version"] != record_version)
    throw InputError(formats::quote(file) + " has the format of a later Weft; use that one");
  toml::table options = std::move(*root["options"].as_table());
  root.erase("options");
  Options rest = convert_table(root);
  if (toml::node* operation = root.get("operation"))
    options.insert("operation", std::move(*operation));
  root = std::move(options);
  return rest;
}

/// Tables are merged key by key. Any other value of `later` replaces that of `earlier`.
void merge_into(toml::table& earlier, toml::table& later) {
  for (auto&& [key, node] : later) {
    if (toml::table* inner = earlier[key].as_table(); inner != nullptr && node.is_table()) {
      merge_into(*inner, *node.as_table());
    } else {
      earlier.insert_or_assign(key, std::move(node));
    }
  }
}

/// An operation may have an option of its own called `include`, so only names of configs count.
std::vector<std::string> included_names(const toml::table& root) {
  const toml::node* node = root.get("include");
  if (node == nullptr) return {};
  const Value given = convert(*node);
  std::vector<std::string> names;
  for (const Value& name : node->is_array() ? given.get<Value::List>() : Value::List{given}) {
    const auto* text = name.get_if<std::string>();
    if (text == nullptr || !formats::lower_case(*text).ends_with(".toml")) return {};
    names.push_back(*text);
  }
  return names;
}

/// Merges `root` over the configs that it includes, and adds those to `files`. `chain` has the real
/// paths of the configs that have led to `file`.
toml::table with_includes(toml::table root, const std::filesystem::path& file,
                          std::vector<std::filesystem::path> chain,
                          std::vector<std::filesystem::path>& files) {
  const std::vector<std::string> names = included_names(root);
  if (names.empty()) return root;
  const std::string place = concat(file.string(), ':', root.get("include")->source().begin.line);
  root.erase("include");
  chain.push_back(formats::real_path(file));
  toml::table merged;
  for (const std::string& name : names) {
    std::filesystem::path path;
    const std::string content = prefixing_errors(place + ": the key 'include' ", [&] {
      path = path_from(file.parent_path(), name);
      if (std::ranges::count(chain, formats::real_path(path)) > 0)
        throw InputError(concat("leads back to ", formats::quote(path), "; break the circle"));
      if (files.size() > most_included)
        throw InputError(concat("brings in more than ", most_included, " files"));
      return prefixing_errors("fails: ", [&] { return read_config_text(path); });
    });
    files.push_back(path);
    toml::table included = parse_file(path, content);
    take_record(included, path);
    included = with_includes(std::move(included), path, chain, files);
    merge_into(merged, included);
  }
  merge_into(merged, root);
  return merged;
}

}  // namespace

struct Config::Document {
  std::vector<std::filesystem::path> files;
  toml::table root{};
  std::optional<Options> record{};
};

Config::Config(const std::filesystem::path& file, std::string_view content) {
  const auto document = std::make_shared<Document>(Document{{file}});
  toml::table root = parse_file(file, content);
  document->record = take_record(root, file);
  document->root = with_includes(std::move(root), file, {}, document->files);
  values_ = std::make_shared<Options>(convert_table(document->root));
  document_ = document;
}

const std::filesystem::path& Config::file() const { return document_->files.front(); }

const std::vector<std::filesystem::path>& Config::files() const { return document_->files; }

const Options* Config::record() const {
  const std::optional<Options>& record = document_->record;
  return record ? &*record : nullptr;
}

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

Config Config::with(const std::string& key, Value value, std::string source) const {
  Options values = *values_;
  values.emplace_back(key, std::move(value));
  Config more = part(table_, std::move(values));
  more.sources_[key] = std::move(source);
  return more;
}

std::string Config::source_of(const std::string& key) const {
  const auto source = sources_.find(key);
  return source != sources_.end() ? source->second : key;
}

Config::Place Config::locate(std::string_view key) const {
  const toml::table& root = document_->root;
  const toml::table* own = table_.empty() ? nullptr : root.at_path(table_).as_table();
  for (std::size_t end = std::min(key.size(), longest_key); end != std::string::npos && end > 0;
       end = key.find_last_of(".[", end - 1)) {
    const toml::node* node = nullptr;
    if (const auto source = sources_.find(key.substr(0, end)); source != sources_.end()) {
      // The source may be a quoted key with dots, within a table.
      const std::string_view path = source->second;
      const std::size_t dot = path.find('.');
      const toml::table* outer = root[path.substr(0, dot)].as_table();
      node = outer != nullptr ? node_at(*outer, path.substr(dot + 1)) : node_at(root, path);
    }
    if (node == nullptr && own != nullptr) node = node_at(*own, key.substr(0, end));
    if (node == nullptr) node = node_at(root, key.substr(0, end));
    if (node != nullptr && node->source().path)
      return {*node->source().path, static_cast<int>(node->source().begin.line)};
  }
  return {file(), 0};
}

std::filesystem::path Config::folder_of(std::string_view key) const {
  if (record() != nullptr && key != "output") return folder_before_moving(file().parent_path());
  return files().size() == 1 ? file().parent_path() : locate(key).file.parent_path();
}

int Config::line_of(std::string_view key) const { return locate(key).line; }

std::string Config::place_of(std::string_view key) const {
  const auto [path, line] = locate(key);
  return line > 0 ? concat(path.string(), ':', line) : path.string();
}

bool is_run_record(const std::filesystem::path& file) {
  return formats::read_start(file, record_heading.size()) == record_heading;
}

Config read_config(const std::filesystem::path& file) { return {file, read_config_text(file)}; }

Value parse_setting(const std::string& text) {
  // A batch's path may start with {name} or {dir}, which are never TOML tables.
  if (text.find_first_of("[{\"'") != 0 || text.starts_with("{name}") || text.starts_with("{dir}"))
    return text;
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
