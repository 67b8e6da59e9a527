// Files and folders that must not outlast the program, even if it ends without unwinding.
#pragma once

#include <cstdint>
#include <filesystem>
#include <list>

namespace weft::formats {

/// Removes its path when it is destroyed. A folder is removed only if it is empty.
class TemporaryPath {
 public:
  enum class Kind : std::uint8_t { file, folder };

  explicit TemporaryPath(std::filesystem::path path, Kind kind = Kind::file);
  TemporaryPath(const TemporaryPath&) = delete;
  TemporaryPath& operator=(const TemporaryPath&) = delete;
  ~TemporaryPath();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Removes the paths of all living objects, the newest first. Any thread may call it.
  static void remove_all();

 private:
  void remove() const;

  std::filesystem::path path_;
  Kind kind_;
  std::list<const TemporaryPath*>::iterator place_;
};

}  // namespace weft::formats
