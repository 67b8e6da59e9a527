#include "files/access.hpp"

#include <weft/error.hpp>

#include <sys/xattr.h>
#include <unistd.h>
#include <algorithm>

namespace weft::formats {
namespace {

constexpr const char* acl_attribute = "system.posix_acl_access";

}  // namespace

std::optional<Access> Access::of(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  std::string list(std::max<ssize_t>(getxattr(path.c_str(), acl_attribute, nullptr, 0), 0), '\0');
  if (!list.empty()) getxattr(path.c_str(), acl_attribute, list.data(), list.size());
  return Access{status.st_mode & ALLPERMS, status.st_uid, status.st_gid, list};
}

void Access::apply_to(const std::filesystem::path& path) const {
  const char* name = path.c_str();
  const bool has_group = chown(name, owner, group) == 0 ||
                         chown(name, static_cast<uid_t>(-1), group) == 0 ||
                         of(path).value_or(Access()).group == group;
  const bool group_matters = (mode & S_IRWXG) >> 3U != (mode & S_IRWXO) || !acl.empty();
  if (!has_group && group_matters)
    throw Error(concat("it belongs to the group ", group, ", which you are not in"));

  // These fail on a file system that has no permissions to keep.
  if (acl.empty()) {
    removexattr(name, acl_attribute);  // The file may have inherited one from its folder.
  } else {
    setxattr(name, acl_attribute, acl.data(), acl.size(), 0);
  }
  chmod(name, mode);
}

}  // namespace weft::formats
