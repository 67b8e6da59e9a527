// Guards against two faults that would crash the loader: a truncated library, and a static
// initialiser that throws.
#pragma once

#include <exception>
#include <filesystem>
#include <mutex>

namespace weft {

/// Lives while a library is being loaded. The loader does not survive an exception from a static
/// initialiser, so the guard restarts the program if that is allowed, or ends it with one line.
class LoadGuard {
 public:
  /// Throws Error if the file is truncated, or is why the program was restarted.
  explicit LoadGuard(const std::filesystem::path& library);
  LoadGuard(const LoadGuard&) = delete;
  LoadGuard& operator=(const LoadGuard&) = delete;
  ~LoadGuard();

 private:
  std::scoped_lock<std::mutex> one_at_a_time_;
  std::terminate_handler previous_;
};

}  // namespace weft
