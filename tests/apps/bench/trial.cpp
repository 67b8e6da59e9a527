// The GPU trial, rehearsed on the emulator.
#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct TrialFixture : CommandFixture {
  TrialFixture() { program = paths::build + "/bin/weft-bench-gpu"; }

  /// Puts a shell script in place of a program.
  void stand_in(const std::string& name, const std::string& script) const {
    write_text(folder / "bin" / name, "#!/bin/sh\n" + script);
    permissions(folder / "bin" / name, std::filesystem::perms::owner_all);
  }

  /// The trial finds only the stand-ins, whatever else this machine has.
  [[nodiscard]] Outcome rehearse(const std::string& flags) const {
    create_directories(folder / "bin");
    std::error_code ignored;
    std::filesystem::create_symlink("/usr/bin/env", folder / "bin/env", ignored);
    return call("--trial out emulated --small " + flags, {},
                {"WEFT_PLUGIN_PATH=" + paths::emulated, "PATH=" + (folder / "bin").string(),
                 "CUDA_HOME=/nowhere", "WEFT_PYTHON=python3"});
  }

  [[nodiscard]] nlohmann::json result() const {
    return nlohmann::json::parse(read_text(folder / "out/trial.json"));
  }
};

/// The tasks of a trial.json by "STAGE/TASK".
std::map<std::string, nlohmann::json> tasks_in(const nlohmann::json& trial) {
  std::map<std::string, nlohmann::json> tasks;
  for (const auto& stage : trial["stages"]) {
    for (const auto& task : stage["tasks"])
      tasks[stage["name"].get<std::string>() + '/' + task["name"].get<std::string>()] = task;
  }
  return tasks;
}

/// Adds the path and the type of each value that is not null. The items of a list share a path.
void collect_keys(const nlohmann::json& value, const std::string& path, std::set<std::string>& to) {
  if (!value.is_null()) to.insert(concat(path, ' ', value.type_name()));
  if (!value.is_structured()) return;
  for (const auto& item : value.items())
    collect_keys(item.value(), value.is_array() ? path : concat(path, '/', item.key()), to);
}

}  // namespace

TEST_SUITE_BEGIN("trial");

// It starts a hundred processes, which is slow under the sanitizers.
TEST_CASE_FIXTURE(TrialFixture,
                  "the whole trial passes on the emulator" * doctest::skip(is_sanitized)) {
  stand_in("compute-sanitizer", R"([ "$2" != memcheck ] || { shift 6; exec "$@"; })");
  const Outcome outcome = rehearse("");
  INFO(outcome.out, outcome.err);
  REQUIRE(outcome.status == 0);
  const auto trial = result();
  CHECK(trial["status"] == "passed");
  CHECK(trial["machine"]["card"].get<std::string>() == Containing{"an emulator"});

  Words stages;
  double limits = 0;
  for (const auto& stage : trial["stages"]) {
    stages.push_back(stage["name"].get<std::string>() + ' ' + stage["status"].get<std::string>());
    limits += stage["limit_seconds"].get<double>();
  }
  CHECK(join(stages) ==
        "machine passed, conformance passed, agreement passed, sanitizer passed, budgets passed, "
        "haar passed, sweeps passed, peers skipped, tuning passed");
  CHECK(limits < 9 * 60);

  std::set<std::string> row_names;
  const auto tasks = tasks_in(trial);
  for (const auto& [name, task] : tasks) {
    for (const auto& row : task["rows"]) {
      INFO(row.dump());
      CHECK(row_names.insert(row["name"].get<std::string>()).second);
      CHECK(row["seconds"] > 0);
      CHECK(row["omp_seconds"] > 0);
      if (name.starts_with("machine/") || name == "tuning/launches")
        continue;  // They move nothing.
      CHECK(row["device_seconds"] > 0);
      CHECK(row["bandwidth_share"] > 0);
      for (const auto& bound : row["bounds"]) CHECK(bound["value"].is_number());
    }
  }
  const auto launches = [&](const char* task) {
    return tasks.at(task)["rows"][0]["counts"]["launches"];
  };
  CHECK(launches("budgets/poisson") < launches("tuning/poisson without graphs"));
  CHECK(tasks.at("haar/variants")["rows"].size() == 3);
  CHECK(tasks.at("peers/torch")["message"] == "python3 was not found");
  CHECK(read_text(folder / "out/logs/conformance-poisson.log") == Containing{"passed "});
  CHECK(read_text(folder / "out/logs/sanitizer-memcheck.log") == Containing{"trial row: "});
  CHECK(outcome.out == Containing{"| an exact megapixel blend |"});

  // The peers name the rows that they are compared with.
  const std::string peers = paths::source + "/apps/bench/trial/peers/";
  const std::string scripts = read_text(peers + "arrays.py") + read_text(peers + "torch_peer.py");
  CHECK(std::ranges::count_if(row_names, [&](const std::string& name) {
          return scripts.find('"' + name + '"') != std::string::npos;
        }) == 4);
}

TEST_CASE_FIXTURE(TrialFixture, "trial.json keeps every key of its version") {
  REQUIRE(rehearse("--only budgets/ppo").status == 0);
  const auto pinned = nlohmann::json::parse(read_text(data_folder / "trial/trial.json"));
  CHECK(result()["version"] == pinned["version"]);
  std::set<std::string> lacking;
  std::set<std::string> present;
  collect_keys(pinned, "", lacking);
  collect_keys(result(), "", present);
  CHECK(lacking.size() > 40);
  std::erase_if(lacking, [&](const std::string& key) { return present.contains(key); });
  CHECK(join(lacking, "\n") == "");
}

TEST_CASE_FIXTURE(TrialFixture, "a failed stage fails the trial, and the next one runs") {
  stand_in("python3", "echo it has no licence; exit 1");
  const Outcome outcome = rehearse("--only sanitizer --only peers/cupy --only tuning/launches");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == Containing{"it has no licence"});
  CHECK(result()["status"] == "failed");
  const auto tasks = tasks_in(result());
  CHECK(tasks.at("sanitizer/memcheck")["status"] == "skipped");
  CHECK(tasks.at("peers/cupy")["status"] == "failed");
  CHECK(tasks.at("tuning/launches")["status"] == "passed");
  CHECK(refusal("--trial out") == Containing{"holds an earlier trial"});
}

TEST_CASE_FIXTURE(TrialFixture, "with no GPU, nothing passes") {
  const Outcome outcome = call("omp");
  CHECK(outcome.status == 77);
  CHECK(outcome.out == Containing{"There is no GPU"});
  CHECK(refusal("--trial out abacus") == Containing{"no backend 'abacus'"});
  CHECK(call("--trial out omp").status == 77);
  CHECK(result()["status"] == "no gpu");
  for (const auto& [name, task] : tasks_in(result())) CHECK(task["status"] == "skipped");
}

TEST_CASE_FIXTURE(TrialFixture, "bad usage is refused before the trial starts") {
  CHECK(refusal("--trial out --only nothing") == Containing{"no task has 'nothing'"});
  CHECK(refusal("--trial out --time-scale soon") == Containing{"--time-scale takes a number"});
  CHECK(refusal("--trial s.png/out") == Containing{"s.png"});
}
