// The trial's supervisor, with shell commands as its tasks.
#include "bench/trial/supervisor/supervisor.hpp"

#include <nlohmann/json.hpp>

#include <csignal>
#include <sstream>
#include <thread>

#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct ShellTrial {
  /// The script has the trial's folder as $0.
  [[nodiscard]] trial::Task task(const std::string& name, const std::string& script) const {
    return {name, {"sh", "-c", script, folder.path()}};
  }

  nlohmann::json supervise(std::vector<trial::Stage> stages) {
    trial::Record record{.stages = std::move(stages)};
    trial::supervise(record, folder.path(), printed);
    return nlohmann::json::parse(read_text(folder / "trial.json"));
  }

  Scratch folder;
  std::ostringstream printed;
};

/// Waits until the process is gone or is a zombie, and returns false if it does not come to that.
bool comes_to_an_end(const std::string& id) {
  for (int tries = 0; tries < 3000; ++tries) {
    const Words fields = words(read_text(concat("/proc/", id, "/stat")));
    if (fields.size() < 3 || fields[2] == "Z") return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

}  // namespace

TEST_SUITE_BEGIN("supervisor");

TEST_CASE_FIXTURE(ShellTrial, "a trial records a hang, a failure and a crash, and goes on") {
  const std::string row = R"(echo 'trial row: {"name": "early", "seconds": 2}'; )";
  const auto json =
      supervise({{"hangs", 0.4, {task("first", "sleep 600"), task("second", "sleep 600")}},
                 {"breaks",
                  600,
                  {task("fails", "echo detail; echo the cause >&2; exit 3"),
                   task("crashes", row + "kill -SEGV $$"), task("garbles", "echo 'trial row: {'"),
                   task("works", "true")}},
                 {"last", 600, {task("works", "true")}}});
  CHECK(json["status"] == "failed");
  const auto& stages = json["stages"];
  CHECK(stages[0]["status"] == "failed");
  CHECK(stages[0]["tasks"][0]["status"] == "timed out");
  CHECK(stages[0]["tasks"][1]["status"] == "timed out");

  const auto& tasks = stages[1]["tasks"];
  CHECK(stages[1]["status"] == "failed");
  CHECK(tasks[0]["status"] == "failed");
  CHECK(tasks[0]["message"] == "the cause");
  CHECK(read_text(folder / tasks[0]["log"].get<std::string>()).ends_with("\ndetail\nthe cause\n"));
  CHECK(tasks[1]["status"] == "crashed");
  CHECK(tasks[1]["rows"][0]["seconds"] == 2);
  CHECK(tasks[2]["status"] == "failed");
  CHECK(tasks[3]["status"] == "passed");
  CHECK(stages[2]["status"] == "passed");
  CHECK(printed.str() == Containing{"- crashes: crashed"});
}

TEST_CASE_FIXTURE(ShellTrial, "what a task has started ends with it") {
  supervise({{"only", 600, {task("leaves", R"(sleep 600 & echo $! >"$0/id")")}}});
  CHECK(comes_to_an_end(words(read_text(folder / "id")).at(0)));
}

TEST_CASE_FIXTURE(ShellTrial, "a stage gets the time that earlier ones have left, and no more") {
  const auto json = supervise({{"has none", 0, {task("a", "true")}},
                               {"leaves some", 600, {task("b", "true")}},
                               {"inherits it", 0, {task("c", "sleep 0.05")}}});
  CHECK(json["stages"][0]["tasks"][0]["status"] == "timed out");
  CHECK(json["stages"][2]["status"] == "passed");
}

TEST_CASE_FIXTURE(ShellTrial, "a trial that is killed would leave what it had") {
  supervise({{"one", 600, {task("a", "true")}},
             {"two", 600, {task("b", R"(cp "$0/trial.json" "$0/then.json")")}}});
  const auto then = nlohmann::json::parse(read_text(folder / "then.json"));
  CHECK(then["status"] == "unfinished");
  CHECK(then["stages"][0]["status"] == "passed");
  CHECK(then["stages"][1]["status"] == "not run");
}

TEST_CASE_FIXTURE(ShellTrial, "what is absent is skipped, and not passed") {
  const auto json = supervise(
      {{"absent", 600, {{.name = "a", .message = "not found"}, task("b", "echo none; exit 77")}}});
  CHECK(json["stages"][0]["status"] == "skipped");
  CHECK(json["stages"][0]["tasks"][0]["status"] == "skipped");
  CHECK(json["stages"][0]["tasks"][1]["message"] == "none");
}

TEST_CASE_FIXTURE(ShellTrial, "a row gets its share of the bandwidth, and a peer's its ratios") {
  const auto json = supervise({{"only", 600, {task("rows", R"(
    echo 'trial facts: {"bandwidth": 1000}'
    echo 'trial row: {"name": "own", "device_seconds": 2, "seconds": 3, "omp_seconds": 7, "bytes": 500}'
    echo 'trial row: {"name": "peer", "device_seconds": 4, "seconds": 9, "compared_with": "own"}'
  )")}}});
  const auto& rows = json["stages"][0]["tasks"][0]["rows"];
  REQUIRE(rows.size() == 2);
  CHECK(rows[0]["bandwidth_share"] == 0.25);
  CHECK(rows[1]["bandwidth_share"] == 0.125);
  CHECK(rows[1]["omp_seconds"] == 7);
  CHECK(rows[1]["figures"] == nlohmann::json{{"device_seconds_ratio", 2}, {"seconds_ratio", 3}});
  CHECK(printed.str() == Containing{"| own | 2000 | 3000 | 7000 | 25% |"});
}
