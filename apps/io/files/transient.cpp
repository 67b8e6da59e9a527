#include "files/transient.hpp"

#include <unistd.h>
#include <mutex>
#include <utility>

namespace weft::formats {
namespace {

struct Transients {
  std::mutex mutex;
  std::list<const Transient*> newest_first;
};

Transients& transients() {
  static auto* const all = new Transients;  // Never destroyed: a thread may use it during exit.
  return *all;
}

}  // namespace

Transient::Transient(std::filesystem::path path, Kind kind) : path_(std::move(path)), kind_(kind) {
  const std::scoped_lock lock(transients().mutex);
  place_ = transients().newest_first.insert(transients().newest_first.begin(), this);
}

Transient::~Transient() {
  const std::scoped_lock lock(transients().mutex);
  remove();
  transients().newest_first.erase(place_);
}

void Transient::remove_all() {
  const std::scoped_lock lock(transients().mutex);
  for (const Transient* one : transients().newest_first) one->remove();
}

void Transient::remove() const { (kind_ == Kind::folder ? rmdir : unlink)(path_.c_str()); }

}  // namespace weft::formats
