// Files and folders that must not outlast the program, even if it ends without unwinding.
#pragma once

#include <cstdint>
#include <filesystem>
#include <list>

namespace weft::formats {

/// Removes its path when it goes, if that is still there. A folder is removed only if it is empty.
class Transient {
 public:
  enum class Kind : std::uint8_t { file, folder };

  explicit Transient(std::filesystem::path path, Kind kind = Kind::file);
  Transient(const Transient&) = delete;
  Transient& operator=(const Transient&) = delete;
  ~Transient();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Removes the paths of all that live, the newest first. Any thread may call it.
  static void remove_all();

 private:
  void remove() const;

  std::filesystem::path path_;
  Kind kind_;
  std::list<const Transient*>::iterator place_;
};

}  // namespace weft::formats
