// The limits of a container or a batch job.
#pragma once

#include <weft/communicator.hpp>
#include <weft/tensor.hpp>

#include <filesystem>

namespace weft {

/// Bytes that are left under the limits of this process's control groups, in cgroup v1 and v2. The
/// kernel's files are looked for below `root`.
Index control_group_allows(const std::filesystem::path& root = "/");

/// The cores that the same groups' quotas of processor time keep busy, rounded up. With no quota it
/// is the largest Index.
Index control_group_cores(const std::filesystem::path& root = "/");

/// The rank's share of the machine's cores, or of a quota of processor time if that is less. 0
/// stands for all cores. Backends heed the affinity mask themselves, since OpenMP may change it.
int cores_for(const Communicator& ranks);

}  // namespace weft
