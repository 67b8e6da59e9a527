// Keeps a second run out of a folder. The kernel frees the lock when its process ends, in any way.
#pragma once

#include <optional>

#include "files/temporary_path.hpp"

namespace weft::io {

class FolderLock {
 public:
  static constexpr const char* file_name = ".weft-lock";

  /// Throws InputError if another process holds it, or if mpiexec has started a copy of this one
  /// that wants it too. `ranks` are those of this job.
  FolderLock(const std::filesystem::path& folder, int ranks);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// Makes the destructor remove the lock file, even if a killed run had left it.
  void adopt_file();

 private:
  bool try_to_lock(int ranks);

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::optional<formats::TemporaryPath> file_;
};

}  // namespace weft::io
