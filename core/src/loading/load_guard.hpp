// Guards against two faults that would crash the loader: a truncated library, and a static
// initialiser that throws.
#pragma once

#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>

namespace weft {

/// Lives while a library is being loaded.
class LoadGuard {
 public:
  /// Throws Error if the file is truncated or has thrown before, or if the loader is locked.
  explicit LoadGuard(const std::filesystem::path& library);
  LoadGuard(const LoadGuard&) = delete;
  LoadGuard& operator=(const LoadGuard&) = delete;
  ~LoadGuard();

  /// Called in a catch block when a static initialiser has thrown. The loader has then been
  /// unwound, and this thread keeps the loader's lock for good. A program that has called
  /// allow_restart() is restarted or ended; any other gets an Error.
  [[noreturn]] void report_thrown() const;

 private:
  std::scoped_lock<std::mutex> one_at_a_time_;
  std::optional<std::terminate_handler> previous_;
};

}  // namespace weft
