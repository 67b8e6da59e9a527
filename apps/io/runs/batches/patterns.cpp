#include "runs/batches/patterns.hpp"

#include <glob.h>
#include <algorithm>
#include <sstream>

#include "files/c_locale.hpp"
#include "files/files.hpp"
#include "files/stop.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

std::string escaped_for_glob(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("*?[]\\").find(letter) != std::string::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::vector<std::string> glob_paths(const std::string& pattern, int flags) {
  const formats::CLocaleScope c_locale;  // The locale decides what a range such as [a-z] holds.
  glob_t found{};
  glob(pattern.c_str(), flags | GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

/// Their paths end in a slash.
std::vector<std::string> glob_folders(const std::string& pattern) {
  std::vector<std::string> folders = glob_paths(pattern, GLOB_ONLYDIR | GLOB_MARK);
  std::erase_if(folders, [](const std::string& path) { return !path.ends_with('/'); });
  std::ranges::sort(folders);
  return folders;
}

void add_matches(const std::string& pattern, std::vector<std::string>& paths);

/// Matches `rest` in the folder and in all below it. Like a shell, it enters no link and no hidden
/// folder.
void add_matches_below(const std::string& folder, const std::string& rest,
                       std::vector<std::string>& paths) {
  check_stop();
  add_matches(escaped_for_glob(folder) + rest, paths);
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder + '.', ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && !entry.is_symlink(ignored) && entry.is_directory(ignored))
      add_matches_below(folder + name + '/', rest, paths);
  }
}

void add_matches(const std::string& pattern, std::vector<std::string>& paths) {
  const std::size_t stars = ('/' + pattern + '/').find("/**/");
  if (stars == std::string::npos) {
    // GLOB_MARK alone would ask the file system about every file.
    const std::vector<std::string> folders = glob_folders(pattern);
    for (std::string& path : glob_paths(pattern, 0)) {
      if (!std::ranges::binary_search(folders, path + '/')) paths.push_back(std::move(path));
    }
    return;
  }
  const std::string rest = stars + 3 < pattern.size() ? pattern.substr(stars + 3) : "*";
  for (const std::string& folder :
       stars > 0 ? glob_folders(pattern.substr(0, stars)) : std::vector<std::string>{""})
    add_matches_below(folder, rest, paths);
}

/// The names in a list. People save lists with quotes, blank lines and any line ends.
std::vector<std::string> names_in_list(const std::filesystem::path& list) {
  const std::string content = formats::read_file(list, 256 << 20);
  std::string text = formats::reading(list, [&] { return formats::decode_text(content).utf8; });
  if (text.find('\0') != std::string::npos)
    throw InputError(concat("cannot read ", formats::quote(list),
                            ": it is not text; put one name on each line"));
  std::ranges::replace(text, '\r', '\n');
  std::vector<std::string> names;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::string_view name = formats::trim(line);
    if (name.starts_with('#')) continue;
    if (name.size() >= 2 && name.starts_with('"') && name.ends_with('"'))
      name = name.substr(1, name.size() - 2);
    if (!name.empty()) names.emplace_back(name);
  }
  if (names.empty())
    throw InputError(concat(formats::quote(list), " names no file; put one on each line"));
  return names;
}

/// The folder that a list's relative names start from: its own, or else the working directory.
std::filesystem::path base_of_list(const std::filesystem::path& list,
                                   const std::vector<std::string>& names) {
  std::filesystem::path own = list.parent_path();
  const auto has_any_file = [&](const std::filesystem::path& base) {
    return std::ranges::any_of(names, [&](const std::string& name) {
      std::error_code ignored;
      return !name.starts_with('/') && std::filesystem::exists(base / name, ignored);
    });
  };
  if (formats::real_path(own) == formats::real_path(".") || !has_any_file(own)) return {};
  if (!has_any_file({})) return own;
  throw InputError(concat("the names in ", formats::quote(list),
                          " lead to files both from its folder and from the working directory; "
                          "run from its folder, or list whole paths"));
}

/// The folders in a name, without those that would lead an output out of its own folder.
std::string folders_in_name(const std::filesystem::path& name) {
  std::filesystem::path folders;
  for (const std::filesystem::path& part : name.lexically_normal().relative_path().parent_path()) {
    if (part != "..") folders /= part;
  }
  return folders;
}

}  // namespace

std::string BatchFile::name() const {
  std::string name = path.substr(path.rfind('/') + 1);
  const auto take_extension = [&] {
    const std::size_t dot = name.rfind('.');
    if (dot == std::string::npos || dot == 0) return std::string();
    std::string extension = formats::lower_case(std::string_view(name).substr(dot));
    name.erase(dot);
    return extension;
  };
  if (const std::string last = take_extension(); last == ".gz" || last == ".fz") take_extension();
  return name;
}

bool has_wildcards(const std::string& text) {
  return text.find_first_of("*?[") != std::string::npos;
}

Pattern::Pattern(const std::string& path, const std::string& written) {
  const auto own_start =
      std::mismatch(path.rbegin(), path.rend(), written.rbegin(), written.rend()).first.base();
  // A variable may stand after a wildcard too.
  const std::string_view first_wildcard =
      std::string_view(written).substr(written.find_first_of("*?["));
  const std::size_t in_front =
      path.rfind(first_wildcard.substr(0, first_wildcard.find('$')), own_start - path.begin());
  const std::size_t literal_end =
      first_wildcard.find('$') != std::string::npos && in_front != std::string::npos
          ? in_front
          : own_start - path.begin();
  pattern_ =
      escaped_for_glob(std::string_view(path).substr(0, literal_end)) + path.substr(literal_end);

  std::string literal;
  for (std::size_t i = 0; i < pattern_.size() && !has_wildcards({pattern_[i]}); ++i) {
    if (pattern_[i] == '\\' && i + 1 < pattern_.size()) ++i;
    literal += pattern_[i];
  }
  root_ = literal.substr(0, literal.rfind('/') + 1);
}

std::vector<BatchFile> Pattern::files() const {
  std::vector<std::string> paths;
  add_matches(pattern_, paths);
  std::erase_if(paths, [](const std::string& path) { return path.ends_with('/'); });
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  std::vector<BatchFile> files;
  files.reserve(paths.size());
  const std::size_t start = root_.native().size();
  for (std::string& path : paths) {
    const std::size_t end = path.rfind('/');
    std::string folders =
        end != std::string::npos && end > start ? path.substr(start, end - start) : "";
    files.push_back({std::move(path), std::move(folders)});
  }
  return files;
}

BatchFile file_below(const std::filesystem::path* root, const std::filesystem::path& file,
                     const std::string& otherwise) {
  if (root == nullptr) return {file, otherwise};
  const std::filesystem::path here = std::filesystem::current_path();
  std::filesystem::path folders = part_below(here / *root, here / file.parent_path());
  if (folders.empty())
    folders = part_below(formats::real_path(*root), formats::real_path(file.parent_path()));
  if (folders.empty()) return {file, otherwise};
  return {file, folders == "." ? "" : folders.string()};
}

std::vector<BatchFile> files_in_list(const std::filesystem::path& list,
                                     std::optional<std::filesystem::path>& root) {
  const std::vector<std::string> names = names_in_list(list);
  const std::filesystem::path base = base_of_list(list, names);
  std::vector<BatchFile> files;
  files.reserve(names.size());
  for (const std::string& name : names)
    files.push_back(file_below(root ? &*root : nullptr, base / name, folders_in_name(name)));
  if (!root) root = base;
  return files;
}

}  // namespace weft::io
