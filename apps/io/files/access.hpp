// A file's mode, owner, group and access control list, which a file that replaces it takes over.
#pragma once

#include <sys/stat.h>
#include <filesystem>
#include <optional>
#include <string>

namespace weft::formats {

struct Access {
  /// Nothing if there is no such file.
  static std::optional<Access> of(const std::filesystem::path& path);

  /// Only root can pass on the owner. Throws Error if the group has rights of its own and the
  /// user is not in it.
  void apply_to(const std::filesystem::path& path) const;

  /// A copy in which the owner may write.
  [[nodiscard]] Access writable() const { return {mode | S_IWUSR, owner, group, acl}; }

  mode_t mode = 0;
  uid_t owner = 0;
  gid_t group = 0;
  std::string acl{};  ///< The POSIX access control list, as the kernel stores it.
};

}  // namespace weft::formats
