// The one file that sees toml++.
#include "config.hpp"

#include <weft/error.hpp>

#include <toml++/toml.h>

#include "formats/files.hpp"

namespace weft::cli {
namespace {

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
    return "; text needs straight \"quotes\"";
  }
  return "";
}

}  // namespace

Config read_config(const std::filesystem::path& file) {
  const std::string content = formats::read_file(file);
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    throw InputError(concat(formats::quote(file), " is UTF-16; save it as UTF-8"));
  }
  Config config{file, {}, {}};
  try {
    config.values = convert(toml::parse(content), "", config.lines).get<Options>();
  } catch (const toml::parse_error& failure) {
    throw InputError(concat(file.string(), ':', failure.source().begin.line, ": ",
                            failure.description(), hint_for(failure.description())));
  }
  return config;
}

Value parse_setting(const std::string& text) {
  if (text.find_first_of("[{\"'") != 0) return text;
  try {
    std::map<std::string, int> lines;
    return convert(*toml::parse("value = " + text).get("value"), "", lines);
  } catch (const toml::parse_error&) {
    return text;
  }
}

}  // namespace weft::cli
