#include "bench/trial/supervisor/record.hpp"

#include <algorithm>
#include <array>

#include "formats/json/json.hpp"

namespace weft::trial {
namespace {

/// Raise it when a key of trial.json is removed, or changes its meaning.
constexpr int format_version = 1;

Options to_table(const Task& task) {
  Value::List rows;
  for (const Row& row : task.rows) rows.emplace_back(to_table(row));
  return {{"name", task.name},
          {"status", name_of(task.status)},
          {"message", task.message},
          {"seconds", task.seconds},
          {"log", task.log.empty() ? Value() : task.log},
          {"rows", rows}};
}

Options to_table(const Stage& stage) {
  Value::List tasks;
  for (const Task& task : stage.tasks) tasks.emplace_back(to_table(task));
  return {{"name", stage.name},
          {"status", name_of(stage.status())},
          {"limit_seconds", stage.limit},
          {"tasks", tasks}};
}

}  // namespace

std::string name_of(Status status) {
  constexpr std::array names{"not run", "passed", "skipped", "failed", "crashed", "timed out"};
  return names.at(static_cast<std::size_t>(status));
}

Status Stage::status() const {
  if (std::ranges::any_of(tasks, is_failure, &Task::status)) return Status::failed;
  for (const Status status : {Status::not_run, Status::passed}) {
    if (std::ranges::count(tasks, status, &Task::status) > 0) return status;
  }
  return Status::skipped;
}

std::string Record::status() const {
  if (!has_gpu) return "no gpu";
  for (const Stage& stage : stages) {
    if (std::ranges::count(stage.tasks, Status::not_run, &Task::status) > 0) return "unfinished";
  }
  return std::ranges::count(stages, Status::failed, &Stage::status) > 0 ? "failed" : "passed";
}

std::string to_json(const Record& record) {
  Value::List stages;
  for (const Stage& stage : record.stages) stages.emplace_back(to_table(stage));
  return formats::format_indented(Options{{"format", "weft-trial"},
                                          {"version", format_version},
                                          {"status", record.status()},
                                          {"seconds", record.seconds},
                                          {"about", record.about},
                                          {"machine", record.machine},
                                          {"stages", stages}});
}

}  // namespace weft::trial
