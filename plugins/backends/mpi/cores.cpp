#include "cores.hpp"

#include <sched.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <string>

#include "status.hpp"

namespace weft::mpi {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// Open MPI 4 passes its command line on in these variables. Version 5 only reads them.
bool environment_asks_for_binding() {
  constexpr std::array requests{
      "OMPI_MCA_hwloc_base_binding_policy",    "OMPI_MCA_hwloc_base_cpu_list",
      "OMPI_MCA_hwloc_base_cpu_set",           "OMPI_MCA_orte_rankfile",
      "OMPI_MCA_rmaps_base_cpus_per_proc",     "OMPI_MCA_rmaps_base_mapping_policy",
      "PRTE_MCA_hwloc_default_binding_policy", "PRTE_MCA_hwloc_default_cpu_list",
      "PRTE_MCA_rmaps_default_mapping_policy"};
  return std::ranges::any_of(requests, is_set);
}

/// Whether the parent process is Open MPI 5's launcher, and its command line asks for no binding.
/// On other nodes the parent is a daemon, which does not show what was asked for.
bool prterun_chose_binding() {
  std::ifstream words(concat("/proc/", getppid(), "/cmdline"));
  std::string word;
  if (!std::getline(words, word, '\0') || !word.ends_with("prterun")) return false;
  while (std::getline(words, word, '\0')) {
    for (const char* request : {"-bind", "-map-by", "-mapby", "-cpu", "-rankfile", "_policy"}) {
      if (word.find(request) != std::string::npos) return false;
    }
  }
  return true;
}

/// By default, Open MPI pins each of one or two ranks to a single core, and the rest of the machine
/// stays idle. That is undone here; a binding that the user asked for is not.
void undo_default_binding() {
  if (environment_asks_for_binding()) return;
  if (!is_set("OMPI_MCA_orte_bound_at_launch") && !prterun_chose_binding()) return;
  cpu_set_t launcher;
  if (sched_getaffinity(getppid(), sizeof launcher, &launcher) == 0) {
    sched_setaffinity(0, sizeof launcher, &launcher);
  }
}

}  // namespace

int claim_cores(MPI_Comm machine) {
  undo_default_binding();
  cpu_set_t ours;
  if (sched_getaffinity(0, sizeof ours, &ours) != 0) CPU_ZERO(&ours);
  std::array<int, CPU_SETSIZE> users{};
  for (int core = 0; core < CPU_SETSIZE; ++core) users[core] = CPU_ISSET(core, &ours) ? 1 : 0;
  check(MPI_Allreduce(MPI_IN_PLACE, users.data(), CPU_SETSIZE, MPI_INT, MPI_SUM, machine));

  double share = 1e-6;  // Keeps three thirds from rounding down to no core.
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &ours)) share += 1.0 / users[core];
  }
  return std::max(1, static_cast<int>(share));
}

}  // namespace weft::mpi
