#include "cores.hpp"

#include <sched.h>
#include <strings.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "status.hpp"

namespace weft::mpi {
namespace {

/// Who has bound the ranks to cores. A later value overrides an earlier one.
enum Binder : std::uint8_t { unknown, by_default, by_user };

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// The words of a process's `cmdline` or `environ`.
std::vector<std::string> words_of(pid_t process, const char* file) {
  std::ifstream text(concat("/proc/", process, '/', file));
  std::vector<std::string> words;
  for (std::string word; std::getline(text, word, '\0');) words.push_back(word);
  return words;
}

pid_t parent_of(pid_t process) {
  std::ifstream status(concat("/proc/", process, "/status"));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("PPid:")) return std::stoi(line.substr(5));
  }
  return 0;
}

/// Open MPI's launcher or its daemon on this node. A script may stand between it and this process.
pid_t find_launcher() {
  const auto names_rank = [](const std::string& variable) {
    return variable.starts_with("OMPI_COMM_WORLD_RANK=");
  };
  pid_t process = getppid();
  while (std::ranges::any_of(words_of(process, "environ"), names_rank))
    process = parent_of(process);
  return process;
}

/// Whether a value of --map-by only deals ranks to nodes, as `node` and `ppr:1:node` do.
bool leaves_cores_open(const std::string& mapping) {
  std::istringstream parts(mapping);
  for (std::string part; std::getline(parts, part, ':');) {
    const auto is = [&](const char* word) { return strcasecmp(part.c_str(), word) == 0; };
    constexpr std::array harmless{"node", "slot", "ppr", "oversubscribe", "nooversubscribe",
                                  "span"};
    const bool is_count = part.find_first_not_of("0123456789") == std::string::npos;
    if (!is_count && std::ranges::none_of(harmless, is)) return false;
  }
  return true;
}

/// Open MPI 4 passes its command line on in these variables. Version 5 only reads them.
bool environment_asks_for_binding() {
  for (const char* name :
       {"OMPI_MCA_rmaps_base_mapping_policy", "PRTE_MCA_rmaps_default_mapping_policy"}) {
    if (const char* mapping = std::getenv(name); mapping != nullptr && !leaves_cores_open(mapping))
      return true;
  }
  constexpr std::array requests{
      "OMPI_MCA_hwloc_base_binding_policy", "OMPI_MCA_hwloc_base_cpu_list",
      "OMPI_MCA_hwloc_base_cpu_set",        "OMPI_MCA_orte_rankfile",
      "OMPI_MCA_rmaps_base_cpus_per_proc",  "PRTE_MCA_hwloc_default_binding_policy",
      "PRTE_MCA_hwloc_default_cpu_list"};
  return std::ranges::any_of(requests, is_set);
}

/// Open MPI 5 tells a rank neither that it is bound nor who asked for that; PMIx gives the same
/// policy for the default as for `--map-by core:pe=1`. So the command line of `prterun` is read.
/// A daemon on another node does not show it.
Binder binder_in(const std::vector<std::string>& command) {
  if (command.empty() || !command[0].ends_with("prterun")) return unknown;
  const char* program = std::getenv("OMPI_COMMAND");
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    if (program != nullptr && (word == program || word.ends_with(concat('/', program)))) break;
    const std::string_view flag =
        word.starts_with('-') ? std::string_view(word).substr(word.starts_with("--") ? 2 : 1) : "";
    if (flag == "map-by" || flag == "mapby") {
      ++i;
      if (i < command.size() && !leaves_cores_open(command[i])) return by_user;
      continue;
    }
    for (const char* request : {"bind", "map", "cpu", "rankfile", "npersocket", "tune", "app"}) {
      if (flag.starts_with(request)) return by_user;
    }
    if (word.ends_with("_policy") || word.ends_with("_cpu_list")) return by_user;
  }
  return by_default;
}

/// By default, Open MPI pins each of one or two ranks to a single core, and the rest of the machine
/// stays idle. That is undone here; a binding that the user asked for is not. The ranks that run
/// beside the launcher tell the others what they have found.
void undo_default_binding(MPI_Comm world) {
  const pid_t launcher = find_launcher();
  int binder = unknown;
  if (is_set("OMPI_MCA_orte_bound_at_launch")) binder = by_default;
  if (is_set("PRTE_LAUNCHED")) binder = binder_in(words_of(launcher, "cmdline"));
  if (environment_asks_for_binding()) binder = by_user;
  check(MPI_Allreduce(MPI_IN_PLACE, &binder, 1, MPI_INT, MPI_MAX, world));
  cpu_set_t cores;
  if (binder == by_default && sched_getaffinity(launcher, sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
}

}  // namespace

int claim_cores(MPI_Comm world, MPI_Comm machine) {
  undo_default_binding(world);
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
