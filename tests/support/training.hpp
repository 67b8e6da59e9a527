// A folder to train in, and what runs leave there.
#pragma once

#include <nlohmann/json.hpp>

#include <thread>

#include "support/command_fixture.hpp"

namespace weft::test {

inline const std::string rooms =
    " -e rooms --plugin " + paths::test_plugins + "/libbackend_environments.so";

inline const std::string docking =
    " -e docking --plugin " + paths::test_plugins + "/libbackend_docking.so";

struct TrainingFixture : CommandFixture {
  /// Runs it, and returns a metric of its report.
  [[nodiscard]] double measure(const std::string& line, const char* metric) const {
    succeed(line + " --report r.json");
    return reported(metric);
  }

  [[nodiscard]] double reported(const char* metric) const {
    return nlohmann::json::parse(read_text(folder / "r.json"))["metrics"][metric];
  }

  [[nodiscard]] std::string policy_in(const std::string& run) const {
    return read_text(folder / run / "policy.safetensors");
  }

  /// Starts a long run into `out`, and signals it once it has reported a few times.
  [[nodiscard]] Outcome interrupt(const std::string& line, int signal) const {
    const Process run(Words{program} + words(line + " -o out --total-steps 1e12"), folder.path());
    const auto table = folder / "out/progress.csv";
    for (int tries = 0;
         tries < 60'000 && (!exists(table) || std::ranges::count(read_text(table), '\n') < 4);
         ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    run.signal(signal);
    return run.wait(60);
  }
};

}  // namespace weft::test
