// Keeps a second run out of a folder. The kernel frees the lock when its process ends, in any way.
#pragma once

#include <optional>

#include "files/transient.hpp"

namespace weft::cli {

class FolderLock {
 public:
  static constexpr const char* file_name = ".weft-lock";

  /// Throws InputError if another process holds it, or if mpiexec has started a copy of this one
  /// that wants it too. `ranks` are those of this job.
  FolderLock(const std::filesystem::path& folder, int ranks);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// Has the lock's file removed at the end, even if a killed run has left it.
  void adopt_file();

 private:
  bool try_to_lock(int ranks);

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::optional<formats::Transient> file_;
};

}  // namespace weft::cli
