// How much memory and how many cores the system lets this process use.
#include <weft/system.hpp>

#include <weft/error.hpp>

#include <sched.h>
#include <sys/resource.h>
#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "control_group.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

constexpr Index unlimited = std::numeric_limits<Index>::max();

/// The number that follows the word `label` in a file, or with no label the first in the file.
std::optional<Index> read_number(const fs::path& path, const std::string& label = "") {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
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

/// Whether a comma-separated list contains `item`.
bool lists(const std::string& list, const std::string& item) {
  return concat(',', list, ',').find(concat(',', item, ',')) != std::string::npos;
}

/// The table of mounts writes a space or a backslash as a backslash and three octal digits.
fs::path unescaped(std::string text) {
  for (auto at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
    text.replace(at, 4, 1, static_cast<char>(std::stoi(text.substr(at + 1, 3), nullptr, 8)));
  }
  return text;
}

/// The folders of this process's group under `controller` and of its ancestors, for cgroup
/// `version`. A container mounts only its own subtree, so the ancestors above that are missing.
std::vector<fs::path> group_folders(const fs::path& root, const char* controller, int version) {
  fs::path group;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, name);) {
    if (version == 1 ? lists(controllers, controller) : id == "0") group = name;
  }

  std::vector<fs::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; !group.empty() && std::getline(mounts, line);) {
    // ID PARENT DEVICE TOP PLACE OPTIONS... - TYPE SOURCE CONTROLLERS
    if (line.find(version == 1 ? " - cgroup " : " - cgroup2 ") == std::string::npos) continue;
    if (version == 1 && !lists(line.substr(line.rfind(' ') + 1), controller)) continue;
    std::string skipped;
    std::string top;
    std::string place;
    std::istringstream(line) >> skipped >> skipped >> skipped >> top >> place;
    const fs::path below = group.lexically_relative(unescaped(top));
    if (below.empty() || *below.begin() == "..") continue;
    folders.push_back(root / unescaped(place).relative_path());
    if (below == ".") continue;
    for (const fs::path& name : below) folders.push_back(folders.back() / name);
  }
  return folders;
}

/// Cached files do not count as used, since the kernel drops them on demand.
Index group_allows(const fs::path& folder, int version) {
  const fs::path statistics = folder / "memory.stat";
  std::optional<Index> limit =
      read_number(folder / (version == 1 ? "memory.limit_in_bytes" : "memory.max"));
  if (!limit) return unlimited;
  if (version == 1) {  // This also knows of the groups above a container.
    limit = read_number(statistics, "hierarchical_memory_limit").value_or(*limit);
  }
  if (*limit > unlimited / 2) return unlimited;  // Version 1's way to say that there is none.
  const std::string own = version == 1 ? "total_rss" : "anon";
  const std::string shared = version == 1 ? "total_shmem" : "shmem";
  return *limit - read_number(statistics, own).value_or(0) -
         read_number(statistics, shared).value_or(0);
}

/// A group may use `quota` microseconds of processor time in each `period`. With no limit, the
/// quota is -1 in version 1, and "max" in version 2.
Index group_cores(const fs::path& folder, int version) {
  Index quota = 0;
  Index period = 0;
  if (version == 1) {
    quota = read_number(folder / "cpu.cfs_quota_us").value_or(0);
    period = read_number(folder / "cpu.cfs_period_us").value_or(0);
  } else {
    std::ifstream file(folder / "cpu.max");
    file.imbue(std::locale::classic());  // In some locales, a blank groups thousands.
    file >> quota >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : unlimited;
}

/// The quota is read once for the process.
Index quota_cores() {
  static const Index cores = control_group_cores();
  return cores;
}

Index affinity_cores() {
  std::array<cpu_set_t, 16> allowed{};  // One set holds only 1024 cores.
  if (sched_getaffinity(0, sizeof allowed, allowed.data()) != 0) {
    return std::thread::hardware_concurrency();
  }
  return CPU_COUNT_S(sizeof allowed, allowed.data());
}

Index address_space_allows() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return unlimited;
  const Index used = read_number("/proc/self/status", "VmSize:").value_or(0) * 1024;
  return static_cast<Index>(limit.rlim_cur) - used;
}

}  // namespace

Index control_group_allows(const fs::path& root) {
  Index allowed = unlimited;
  for (const int version : {1, 2}) {
    for (const fs::path& folder : group_folders(root, "memory", version)) {
      allowed = std::min(allowed, group_allows(folder, version));
    }
  }
  return allowed;
}

Index control_group_cores(const fs::path& root) {
  Index cores = unlimited;
  for (const int version : {1, 2}) {
    for (const fs::path& folder : group_folders(root, "cpu", version)) {
      cores = std::min(cores, group_cores(folder, version));
    }
  }
  return cores;
}

int cores_for(const Communicator& ranks) {
  const Index share = std::max<Index>(1, quota_cores() / ranks.local_ranks());
  const int cores = ranks.cores();
  const Index all = cores > 0 ? cores : Index{std::thread::hardware_concurrency()};
  return share < all ? static_cast<int>(share) : cores;
}

int usable_cores() {
  return static_cast<int>(std::max<Index>(1, std::min(affinity_cores(), quota_cores())));
}

Index available_memory(int sharers) {
  const Index share = std::min(machine_allows(), control_group_allows()) / std::max(1, sharers);
  return std::max<Index>(0, std::min(share, address_space_allows()));
}

}  // namespace weft
