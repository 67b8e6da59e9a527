// A trial's plan, and what has come of it so far. trial.json holds the same.
#pragma once

#include <cstdint>

#include "bench/trial/supervisor/child.hpp"
#include "bench/trial/supervisor/row.hpp"

namespace weft::trial {

enum class Status : std::uint8_t { not_run, passed, skipped, failed, crashed, timed_out };

std::string name_of(Status status);
inline bool is_failure(Status status) { return status >= Status::failed; }

/// One child process.
struct Task {
  std::string name;
  Words command{};  ///< Empty if its program is absent, and `message` then says so.
  Words environment{};
  bool finds_gpu = false;  ///< If this task is skipped, so are all after it.
  bool keeps_rows = true;

  Status status = Status::not_run;
  std::string message{};  ///< Why it did not pass: mostly the last line that it printed.
  double seconds = 0;
  std::string log{};  ///< Relative to the trial's folder.
  std::vector<Row> rows{};
};

struct Stage {
  std::string name;
  double limit = 0;  ///< Its seconds. It also gets what the stages before it have left.
  std::vector<Task> tasks{};

  /// Failed if any task is, and passed only if some task has passed and none is still to run.
  [[nodiscard]] Status status() const;
};

struct Record {
  Options about{};    ///< How the trial was started.
  Options machine{};  ///< The facts that its tasks have printed.
  std::vector<Stage> stages{};
  double seconds = 0;
  bool has_gpu = true;

  /// "unfinished", "no gpu", "failed" or "passed".
  [[nodiscard]] std::string status() const;
};

std::string to_json(const Record& record);

}  // namespace weft::trial
