#include "runs/options/path_text.hpp"

#include <cstdlib>

#include "files/files.hpp"
#include "runs/folders/folder_owner.hpp"

namespace weft::io {
namespace {

constexpr std::string_view variable_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

/// The name of a variable at the start of `text`; empty if there is none.
std::string variable_at(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_not_of(variable_letters));
  return name.find_first_of("0123456789") == 0 ? "" : std::string(name);
}

/// Whether a $ before `text` would be read as more than a letter.
bool follows_dollar_specially(std::string_view text) {
  return text.starts_with('{') || text.starts_with('$') || !variable_at(text).empty();
}

/// An empty variable is refused too, since ${SCRATCH}/out would then lead to /out.
std::string value_of_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && *value != '\0') return value;
  throw InputError(concat("uses the variable ", abridge(name, 60), ", which is ",
                          value != nullptr ? "empty" : "not set", "; set it, or write $$ for a $"));
}

/// Whether $NAME, without braces, is a variable. It may also be a part of the name of `entry`.
bool is_bare_variable(const std::string& name, const std::filesystem::path& entry) {
  std::error_code ignored;
  const bool is_there = std::filesystem::exists(entry, ignored);
  const bool has_capitals =
      name.size() > 1 && name.find_first_of(variable_letters.substr(26, 26)) == std::string::npos;
  if (std::getenv(name.c_str()) == nullptr)
    return !is_there && (has_capitals || entry.filename().native().starts_with('$'));
  if (!is_there) return true;
  throw InputError(concat("may mean the variable ", name, " or ", formats::quote(entry),
                          "; write ${", name, "} or $$", name));
}

std::string expand_variables(const std::filesystem::path& base, std::string expanded,
                             std::string_view rest) {
  for (std::size_t at = rest.find('$'); at != std::string::npos; at = rest.find('$')) {
    expanded += rest.substr(0, at);
    rest.remove_prefix(at + 1);
    const bool has_brace = rest.starts_with('{');
    const std::string name = variable_at(rest.substr(has_brace ? 1 : 0));
    if (has_brace) {
      if (name.empty() || !rest.substr(1 + name.size()).starts_with('}'))
        throw InputError("has a ${ that is not ${NAME}; write $$ for a $");
      expanded += value_of_variable(name);
      rest.remove_prefix(name.size() + 2);
    } else if (!name.empty() &&
               is_bare_variable(name,
                                base / concat(expanded, '$', rest.substr(0, rest.find('/'))))) {
      expanded += value_of_variable(name);
      rest.remove_prefix(name.size());
    } else {
      expanded += '$';
      if (rest.starts_with('$')) rest.remove_prefix(1);
    }
  }
  return expanded.append(rest);
}

}  // namespace

std::filesystem::path path_from(const std::filesystem::path& base, const std::string& text) {
  if (text.empty() || text.find('\0') != std::string::npos) throw InputError("must name a file");
  // The shell does not expand ~ in a config, or after a =.
  const char* home = text.starts_with("~/") ? std::getenv("HOME") : nullptr;
  std::string expanded = expand_variables(base, home != nullptr ? home : "",
                                          std::string_view(text).substr(home != nullptr ? 1 : 0));
  return base.empty() ? std::filesystem::path(std::move(expanded)) : base / expanded;
}

std::string literal_text(const std::filesystem::path& path) {
  const std::string_view letters = path.native();
  std::string text = letters.starts_with("~/") || letters.starts_with('@') ? "./" : "";
  for (std::size_t i = 0; i < letters.size(); ++i) {
    text += letters[i];
    if (letters[i] == '$' && follows_dollar_specially(letters.substr(i + 1))) text += '$';
  }
  return text;
}

std::filesystem::path tidy_path(const std::filesystem::path& path) {
  const std::filesystem::path tidy = path.lexically_normal();
  const bool may_differ = path.native().find("..") != std::string::npos;
  return may_differ && formats::real_path(tidy) != formats::real_path(path) ? path : tidy;
}

std::filesystem::path folder_before_moving(const std::filesystem::path& folder) {
  const std::filesystem::path real = formats::real_path(folder);
  std::filesystem::path home = real;
  while (is_reserved_in_folder(home.filename())) home = home.parent_path();
  return home == real ? folder : tidy_path(folder / home.lexically_relative(real));
}

std::filesystem::path part_below(const std::filesystem::path& folder,
                                 const std::filesystem::path& path) {
  std::filesystem::path part =
      path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !part.empty() && *part.begin() == ".." ? std::filesystem::path() : part;
}

std::filesystem::path path_seen_from(const std::filesystem::path& folder,
                                     const std::filesystem::path& path) {
  const std::filesystem::path start = formats::real_path(folder);
  const std::filesystem::path real = formats::real_path(path);
  if (path.is_absolute() && part_below(start, real).empty()) return path;
  // The user's own names are kept, unless a link makes them lead elsewhere.
  const std::filesystem::path as_named =
      (std::filesystem::current_path() / path).lexically_normal().lexically_relative(start);
  return formats::real_path(start / as_named) == real && !path.is_absolute()
             ? as_named
             : real.lexically_relative(start);
}

}  // namespace weft::io
