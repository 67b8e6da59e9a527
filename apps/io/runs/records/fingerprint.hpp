// What a file held at one time, so that a later run can tell whether it has changed.
#pragma once

#include <weft/tensor.hpp>

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace weft::io {

/// What the file system says about a regular file. If that is unchanged, so is the content.
struct FileStamp {
  Index size = 0;
  Index modified = 0;  ///< In nanoseconds.
  Index changed = 0;   ///< The same for the inode, which no program can set back.

  bool operator==(const FileStamp&) const = default;
};

/// Nothing if the path does not lead to a regular file.
std::optional<FileStamp> stamp_of(const std::filesystem::path& path);

struct Fingerprint {
  FileStamp stamp;
  std::string sha256{};  ///< Empty for a large file that has not been hashed.
};

enum class Hashing : std::uint8_t {
  always,
  if_small,  ///< Hashing a large file can take longer than the operation does.
};

/// Remembers the last few hashes, since the items of a batch or a sweep share inputs. Safe to share
/// between threads.
class Fingerprints {
 public:
  /// Nothing if the path does not lead to a regular file that can be read.
  std::optional<Fingerprint> of(const std::filesystem::path& path, Hashing hashing);

  /// Whether a file whose stamp may have changed still has the same content.
  bool has_content(const std::filesystem::path& path, const Fingerprint& earlier);

 private:
  std::mutex mutex_;
  std::map<std::string, Fingerprint> known_;
};

}  // namespace weft::io
