// How many cores a plugin's own threads or child processes may keep busy.
#pragma once

#include <weft/sdk/range.hpp>

#include <sched.h>

namespace weft {

/// `share` is Communicator::cores(). The result is no more than the affinity mask allows.
inline int allowed_cores(int share) {
  cpu_set_t mask;
  const int all = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : 1;
  return share > 0 ? lesser(share, all) : all;
}

}  // namespace weft
