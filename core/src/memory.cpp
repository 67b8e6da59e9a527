#include <weft/system.hpp>

#include <sys/resource.h>
#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr Index unlimited = std::numeric_limits<Index>::max();

/// The number that follows the word `label` in a file, or with no label the first in the file.
std::optional<Index> read_number(const fs::path& path, const std::string& label = "") {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) {
  }
  Index number = 0;
  if (file >> number) return number;
  return std::nullopt;
}

Index machine_allows() {
  const auto kibibytes = read_number("/proc/meminfo", "MemAvailable:");
  return kibibytes ? *kibibytes * 1024 : unlimited;
}

/// The limits of containers and batch jobs, in the unified hierarchy. Cached files do not count as
/// used, since the kernel drops them on demand.
Index control_group_allows() {
  std::ifstream groups("/proc/self/cgroup");
  Index allowed = unlimited;
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (fs::path group = line.substr(4);; group = group.parent_path()) {
      const fs::path folder = "/sys/fs/cgroup" / group;
      if (const auto limit = read_number(folder / "memory.max")) {
        const Index used = read_number(folder / "memory.stat", "anon").value_or(0);
        allowed = std::min(allowed, *limit - used);
      }
      if (group.empty()) break;
    }
  }
  return allowed;
}

Index address_space_allows() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  const Index used = read_number("/proc/self/status", "VmSize:").value_or(0) * 1024;
  return static_cast<Index>(limit.rlim_cur) - used;
}

}  // namespace

Index available_memory(int sharers) {
  const Index share = std::min(machine_allows(), control_group_allows()) / std::max(1, sharers);
  return std::max<Index>(0, std::min(share, address_space_allows()));
}

}  // namespace weft
