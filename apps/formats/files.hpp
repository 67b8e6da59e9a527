// Reading a user's file, and replacing one without ever leaving it half written.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

/// A path for a message: in quotes, and on one line.
std::string quote(const std::filesystem::path& path);

/// Throws InputError with the cause.
std::string read_file(const std::filesystem::path& path);

class OutputFile {
 public:
  /// Makes the missing folders and proves that the file can be written, or throws InputError. The
  /// file itself is not touched.
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  /// Removes the folders that it made, if they are still empty.
  ~OutputFile();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Writes under a temporary name, and renames.
  void write(std::string_view content) const;

 private:
  void prepare();
  void remove_made_folders() noexcept;

  std::filesystem::path path_;
  std::filesystem::path destination_;  // With links followed, so that they stay links.
  bool is_stream_ = false;             // A pipe or a terminal, which cannot be renamed over.
  std::vector<std::filesystem::path> made_folders_;
};

}  // namespace weft::formats
