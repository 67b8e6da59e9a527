#include "bench/trial/supervisor/supervisor.hpp"

#include <weft/stopwatch.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>

#include "bench/trial/supervisor/summary.hpp"
#include "files/files.hpp"
#include "formats/json/json.hpp"

namespace weft::trial {
namespace {

class Supervisor {
 public:
  Supervisor(Record& record, const std::filesystem::path& folder, std::ostream& out)
      : record_(record), folder_(folder), out_(out), file_(folder / "trial.json") {}

  void run() {
    save();
    double deadline = 0;
    for (Stage& stage : record_.stages) {
      deadline += stage.limit;
      if (record_.has_gpu) {
        run_stage(stage, deadline);
      } else {
        for (Task& task : stage.tasks) skip(task);
      }
    }
    save();
  }

 private:
  void run_stage(Stage& stage, double deadline) {
    out_ << "\n## " << stage.name << "\n\n";
    for (Task& task : stage.tasks) {
      if (!record_.has_gpu) {
        skip(task);
        continue;
      }
      const double left = deadline - stopwatch_.seconds();
      run_task(stage, task, &task == &stage.tasks.back() ? left : left / 2);
      if (task.finds_gpu && task.status == Status::skipped) record_.has_gpu = false;
      save();
      print_task(task, out_);
    }
    print_rows(stage, out_);
  }

  static void skip(Task& task) {
    task.status = Status::skipped;
    task.message = "there is no GPU";
  }

  void run_task(const Stage& stage, Task& task, double limit) {
    if (task.command.empty()) {
      task.status = Status::skipped;
      return;
    }
    if (limit <= 0) {
      task.status = Status::timed_out;
      task.message = "its stage had no time left for it";
      return;
    }
    task.log = concat("logs/", stage.name, '-', task.name, ".log");
    std::ranges::replace(task.log, ' ', '-');
    test::write_text(folder_ / task.log,
                     concat("$ ", join(task.environment + task.command, " "), '\n'));

    const Stopwatch stopwatch;
    const Ending ending = run_child(task.command, task.environment, folder_ / task.log, limit);
    task.seconds = stopwatch.seconds();
    task.status = ending.status == 0                ? Status::passed
                  : ending.status == skipped_status ? Status::skipped
                                                    : Status::failed;
    read_log(task);
    const std::string last_line = task.message.empty() ? "" : "; its last line: " + task.message;
    if (ending.timed_out) {
      task.status = Status::timed_out;
      task.message = concat("it was killed after ", std::lround(limit), " s", last_line);
    } else if (ending.status < 0) {
      task.status = Status::crashed;
      task.message = strsignal(-ending.status) + last_line;
    } else if (task.status == Status::passed) {
      task.message.clear();
    }
  }

  /// Takes the results that the task has printed, and its last other line as its message.
  void read_log(Task& task) {
    std::istringstream lines(test::read_text(folder_ / task.log));
    std::string line;
    std::getline(lines, line);  // The command.
    std::string unreadable;
    while (std::getline(lines, line)) {
      try {
        if (!take_result(task, line) && !line.empty()) task.message = printable(abridge(line, 400));
      } catch (const std::exception&) {
        unreadable = "it printed a result that cannot be read: " + excerpt(line, 80);
      }
    }
    if (unreadable.empty()) return;
    task.status = Status::failed;
    task.message = unreadable;
  }

  bool take_result(Task& task, const std::string& line) {
    const auto after = [&](std::string_view mark) {
      return formats::parse_attributes(line.substr(line.find(mark) + mark.size()));
    };
    if (line.find(row_mark) != std::string::npos) {
      if (task.keeps_rows) task.rows.push_back(completed(row_from(after(row_mark))));
      return true;
    }
    if (line.find(facts_mark) == std::string::npos) return false;
    for (auto& fact : after(facts_mark)) record_.machine.push_back(std::move(fact));
    return true;
  }

  [[nodiscard]] Row completed(Row row) const {
    if (const Row* other = find_row(row.compared_with)) {
      row.omp_seconds = other->omp_seconds;
      row.bytes = other->bytes;
      row.figures.push_back({"device_seconds_ratio", row.device_seconds / other->device_seconds});
      row.figures.push_back({"seconds_ratio", row.seconds / other->seconds});
    }
    row.bandwidth_share = row.bytes / row.device_seconds / number_in(record_.machine, "bandwidth");
    return row;
  }

  [[nodiscard]] const Row* find_row(const std::string& name) const {
    for (const Stage& stage : record_.stages) {
      for (const Task& task : stage.tasks) {
        const auto found = std::ranges::find(task.rows, name, &Row::name);
        if (found != task.rows.end()) return &*found;
      }
    }
    return nullptr;
  }

  void save() {
    record_.seconds = stopwatch_.seconds();
    file_.write(to_json(record_));
  }

  Record& record_;
  std::filesystem::path folder_;
  std::ostream& out_;
  formats::OutputFile file_;
  Stopwatch stopwatch_;
};

}  // namespace

void supervise(Record& record, const std::filesystem::path& folder, std::ostream& out) {
  Supervisor(record, folder, out).run();
}

}  // namespace weft::trial
