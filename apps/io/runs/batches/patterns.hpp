// The files of a batch: those that match a pattern, or those that a list names.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::io {

struct BatchFile {
  std::string path;
  std::string folders;  ///< The value of {dir}.

  /// The value of {name}: the file's name without its folder and its extension.
  [[nodiscard]] std::string name() const;
};

/// A glob pattern, in which ** stands for any number of folders.
class Pattern {
 public:
  /// Only the end of `path` that the user has `written` is a pattern. What a config's folder or a
  /// variable has put before it is literal.
  Pattern(const std::string& path, const std::string& written);

  /// The folder that comes before the first wildcard.
  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  /// In the order of their paths' bytes.
  [[nodiscard]] std::vector<BatchFile> files() const;

 private:
  std::string pattern_;
  std::filesystem::path root_;
};

bool has_wildcards(const std::string& text);

/// A file, with the folders between `root` and it as its {dir}. Without a root, or outside it, it
/// has `otherwise`.
BatchFile file_below(const std::filesystem::path* root, const std::filesystem::path& file,
                     const std::string& otherwise = "");

/// The files that a list names, in its order. If there is no `root`, that is set to the folder that
/// the names start from. Throws InputError.
std::vector<BatchFile> files_in_list(const std::filesystem::path& list,
                                     std::optional<std::filesystem::path>& root);

}  // namespace weft::io
