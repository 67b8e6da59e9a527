#include "files/temporary_path.hpp"

#include <unistd.h>
#include <mutex>
#include <utility>

namespace weft::formats {
namespace {

struct TemporaryPaths {
  std::mutex mutex;
  std::list<const TemporaryPath*> newest_first;
};

TemporaryPaths& temporary_paths() {
  static auto* const all = new TemporaryPaths;  // Never destroyed: a thread may use it during exit.
  return *all;
}

}  // namespace

TemporaryPath::TemporaryPath(std::filesystem::path path, Kind kind)
    : path_(std::move(path)), kind_(kind) {
  const std::scoped_lock lock(temporary_paths().mutex);
  place_ = temporary_paths().newest_first.insert(temporary_paths().newest_first.begin(), this);
}

TemporaryPath::~TemporaryPath() {
  const std::scoped_lock lock(temporary_paths().mutex);
  remove();
  temporary_paths().newest_first.erase(place_);
}

void TemporaryPath::remove_all() {
  const std::scoped_lock lock(temporary_paths().mutex);
  for (const TemporaryPath* one : temporary_paths().newest_first) one->remove();
}

void TemporaryPath::remove() const { (kind_ == Kind::folder ? rmdir : unlink)(path_.c_str()); }

}  // namespace weft::formats
