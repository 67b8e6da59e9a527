#include "bench/trial/plan.hpp"

#include <weft/system.hpp>

#include <unistd.h>
#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>
#include <sstream>

#include "bench/trial/bench.hpp"

namespace weft::trial {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// Empty if the program is neither on the PATH nor in one of the further folders.
std::string find_program(const std::string& name, const std::string& further = "") {
  std::istringstream folders(concat(variable("PATH"), ':', further));
  for (std::string folder; std::getline(folders, folder, ':');) {
    const fs::path path = fs::path(folder) / name;  // An absolute name stays as it is.
    if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return path;
  }
  return "";
}

/// A task whose program is no part of Weft. The kit's launcher has saved the user's library path,
/// since the kit's libraries would not suit such a program.
Task foreign_task(const std::string& name, const std::string& program, const Words& arguments) {
  const std::string path = find_program(program);
  if (path.empty()) return {.name = name, .message = program + " was not found"};
  const std::string libraries = variable("WEFT_USER_LIBRARY_PATH", variable("LD_LIBRARY_PATH"));
  return {name, Words{path} + arguments, {"LD_LIBRARY_PATH=" + libraries}};
}

std::string weft_program() { return program_path().parent_path() / "weft"; }

Words measuring(const Request& request, const Words& names, bool is_small) {
  Words command{program_path(), request.backend};
  for (const std::string& name : names) command = command + Words{"--measure", name};
  if (is_small) command.emplace_back("--small");
  return command;
}

std::vector<Task> machine_tasks(const Request& /*request*/) {
  return {{"doctor", {weft_program(), "doctor"}},
          foreign_task("nvidia-smi", "nvidia-smi", {"--query"})};
}

/// One task for each tool. With a launcher, `weft check` runs all the cases of an operation in one
/// process, and so starts the GPU a dozen times and not a hundred.
std::vector<Task> conformance_tasks(const Request& request) {
  std::set<std::string> tools;
  for (const auto& backend : test::registry().backends()) {
    if (!backend->answers_to(request.backend) && backend->stands_in_for() != request.backend)
      continue;
    for (const auto& library : test::registry().libraries()) {
      if (library->index().family == backend->family()) tools.insert(library->index().name);
    }
  }
  Words flags{"-b", request.backend, "--launcher", "env"};
  if (request.is_small) flags = flags + Words{"--only", "descriptors", "--only", "edges of warps"};
  std::vector<Task> tasks;
  tasks.reserve(tools.size());
  for (const std::string& tool : tools)
    tasks.push_back({tool, Words{weft_program(), "check", tool} + flags});
  return tasks;
}

/// The stage `agreement` again. The two slow tools get its small sizes. Weft handles some failed
/// calls itself, such as a graph's update, so those are not errors.
std::vector<Task> sanitizer_tasks(const Request& request) {
  const std::string program =
      find_program("compute-sanitizer", variable("CUDA_HOME", "/usr/local/cuda") + "/bin");
  Words names;
  for (const Measurement& one : measurements()) {
    if (one.stage == "agreement") names.push_back(concat(one.stage, '/', one.name));
  }
  std::vector<Task> tasks;
  for (const std::string tool : {"memcheck", "racecheck", "synccheck"}) {
    Task& task = tasks.emplace_back(Task{.name = tool, .keeps_rows = false});
    if (program.empty()) {
      task.message = "compute-sanitizer was not found";
      continue;
    }
    task.command =
        Words{program, "--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"} +
        measuring(request, names, request.is_small || tool != "memcheck");
  }
  return tasks;
}

/// Each script that is installed as share/weft/peers/NAME_peer.py.
std::vector<Task> peer_tasks(const Request& request) {
  std::error_code ignored;
  const fs::path folder = program_path().parent_path().parent_path() / "share/weft/peers";
  std::set<fs::path> scripts;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) scripts.insert(entry);
  std::vector<Task> tasks;
  for (const fs::path& script : scripts) {
    const std::string name = script.filename();
    if (!name.ends_with("_peer.py")) continue;
    Words arguments{"-B", script};
    if (request.is_small) arguments.emplace_back("--small");
    tasks.push_back(foreign_task(name.substr(0, name.rfind('_')),
                                 variable("WEFT_PYTHON", "python3"), arguments));
  }
  return tasks;
}

struct StagePlan {
  std::string_view name;
  double seconds;
  bool is_benchmark = true;  ///< Whether it runs when only the times are wanted.
  std::vector<Task> (*more_tasks)(const Request&) = nullptr;  ///< Besides the measurements.
};

/// In order of value.
constexpr std::array stage_plans{StagePlan{"machine", 35, true, machine_tasks},
                                 StagePlan{"conformance", 110, false, conformance_tasks},
                                 StagePlan{"agreement", 55, false},
                                 StagePlan{"sanitizer", 70, false, sanitizer_tasks},
                                 StagePlan{"budgets", 60},
                                 StagePlan{"haar", 25},
                                 StagePlan{"sweeps", 30},
                                 StagePlan{"peers", 50, false, peer_tasks},
                                 StagePlan{"tuning", 85}};

constexpr double total_seconds() {
  double total = 0;
  for (const StagePlan& stage : stage_plans) total += stage.seconds;
  return total;
}
static_assert(total_seconds() <= 9 * 60 - 20, "nine minutes, with time to unpack and to kill");

std::vector<Task> tasks_of(const StagePlan& stage, const Request& request) {
  std::vector<Task> tasks;
  for (const Measurement& one : measurements()) {
    if (one.stage != stage.name) continue;
    const std::string name = concat(one.stage, '/', one.name);
    tasks.push_back({.name = one.name,
                     .command = measuring(request, {name}, request.is_small),
                     .environment = one.environment,
                     .finds_gpu = name == "machine/card"});
  }
  if (stage.more_tasks != nullptr)
    std::ranges::move(stage.more_tasks(request), std::back_inserter(tasks));
  return tasks;
}

}  // namespace

std::vector<Stage> plan(const Request& request) {
  for (const Measurement& one : measurements()) {
    if (std::ranges::count(stage_plans, one.stage, &StagePlan::name) == 0)
      throw Error(concat("the task '", one.name, "' names no stage of the trial: ", one.stage));
  }
  std::set<std::string> unmatched(request.only.begin(), request.only.end());
  std::vector<Stage> stages;
  for (const StagePlan& planned : stage_plans) {
    if (request.only_times && !planned.is_benchmark && request.only.empty()) continue;
    Stage stage{std::string(planned.name), planned.seconds * request.time_scale};
    for (Task& task : tasks_of(planned, request)) {
      bool is_wanted = request.only.empty() || stage.name == "machine";
      for (const std::string& part : request.only) {
        if (concat(stage.name, '/', task.name).find(part) == std::string::npos) continue;
        is_wanted = true;
        unmatched.erase(part);
      }
      if (is_wanted) stage.tasks.push_back(std::move(task));
    }
    if (request.only.empty() || !stage.tasks.empty()) stages.push_back(std::move(stage));
  }
  if (!unmatched.empty()) {
    throw InputError(concat("no task has ", excerpt(*unmatched.begin()),
                            " in its name; docs/gpu-trial.md lists them"));
  }
  return stages;
}

}  // namespace weft::trial
