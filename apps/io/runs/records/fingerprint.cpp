#include "runs/records/fingerprint.hpp"

#include <sys/stat.h>

#include "files/sha256.hpp"

namespace weft::io {

std::optional<FileStamp> stamp_of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  // The sum may wrap for a date that is centuries away, and is only compared.
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<Index>(static_cast<std::uint64_t>(time.tv_sec) * std::nano::den +
                              time.tv_nsec);
  };
  return FileStamp{status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

std::optional<Fingerprint> Fingerprints::of(const std::filesystem::path& path, Hashing hashing) {
  constexpr Index largest_small_file = 16 << 20;
  constexpr std::size_t most_known = 1000;
  const std::optional<FileStamp> stamp = stamp_of(path);
  if (!stamp) return std::nullopt;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = known_.find(path);
        known != known_.end() && known->second.stamp == *stamp)
      return known->second;
  }
  Fingerprint fingerprint{*stamp};
  if (hashing == Hashing::if_small && stamp->size > largest_small_file) return fingerprint;
  try {
    fingerprint.sha256 = formats::sha256_of_file(path);
  } catch (const InputError&) {
    return std::nullopt;  // The run reports that when it reads the file.
  }
  const std::scoped_lock lock(mutex_);
  if (known_.size() >= most_known) known_.clear();
  return known_[path] = fingerprint;
}

bool Fingerprints::has_content(const std::filesystem::path& path, const Fingerprint& earlier) {
  if (earlier.sha256.empty() || stamp_of(path).value_or(FileStamp{-1}).size != earlier.stamp.size)
    return false;
  const auto now = of(path, Hashing::always);
  return now && now->sha256 == earlier.sha256;
}

}  // namespace weft::io
