// What a report says about the work on a GPU.
#include "check/support/thread_ranks.hpp"
#include "runs/reports/report.hpp"
#include "runs/reports/report_table.hpp"
#include "support/emulated_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

void check_has_counts(const nlohmann::json& run) {
  for (const char* name : {"launches", "kernels", "waits", "bytes_to_device", "bytes_to_host"}) {
    CAPTURE(name);
    CHECK(run["metrics"].value(name, 0) > 0);
  }
  CHECK(run["metrics"].contains("device_seconds"));
}

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE_FIXTURE(EmulatedFixture, "a report has the counts of the last run, and a summary none") {
  const std::string dwt = "dwt -i t.png -o o.npy --levels 1 --mode periodization ";
  const nlohmann::json once = report_of(dwt + "-b emulated");
  check_has_counts(once);
  CHECK_FALSE(once.contains("fallbacks"));
  CHECK(report_of(dwt + "-b emulated --repeat 3")["metrics"]["kernels"] ==
        once["metrics"]["kernels"]);
  CHECK_FALSE(report_of(dwt + "-b omp")["metrics"].contains("launches"));
  CHECK(emulate(dwt + "-b emulated").out == Containing{"(levels 1, memory "});

  // poisson downloads its picture in publish().
  CHECK(report_of(usual + "-o o.png -b emulated")["metrics"]["bytes_to_host"] > 1000);
  const nlohmann::json batch = report_of("dwt -i [st].png -o b/{name}.npy -b emulated");
  REQUIRE(batch["runs"].size() == 2);
  for (const auto& run : batch["runs"]) check_has_counts(run);

  write_text(folder / "sweep.toml", "operation = 'dwt'\ninput = 'noise:16x16'\nrepeat = 1\n");
  CHECK(emulate("bench sweep.toml -b emulated").status == 0);
  CHECK(read_text(folder / "sweep.csv") == Containing{"launches,kernels,waits,bytes_to_device"});
}

TEST_CASE_FIXTURE(EmulatedFixture, "a bake's counts are in its report, and not in its table") {
  write_scene();
  check_has_counts(report_of("run scene.toml -b emulated"));
  CHECK(read_text(folder / "out/frames.csv").find("launches") == std::string::npos);
  CHECK(backends_of("run scene.toml -b omp --resume --frames 2") == "omp");
}

TEST_CASE_FIXTURE(EmulatedFixture,
                  "a training run's fall-backs are in its report, and in one note") {
  const Outcome outcome = emulate(
      "ppo -e pong --observation pixels --screen-size 42 --environments 2 --rollout-steps 2 "
      "--total-steps 4 --hidden 8 -o run -b emulated --report r.json",
      {"WEFT_EMULATED_LIBRARIES=missing"});
  const nlohmann::json report = nlohmann::json::parse(read_text(folder / "r.json"));
  check_has_counts(report);
  REQUIRE(report["fallbacks"].size() == 2);
  CHECK(outcome.err == concat("weft: ", join(report["fallbacks"].get<Words>(), "; "), '\n'));
  CHECK(read_text(folder / "run/progress.csv").find("launches") == std::string::npos);
}

TEST_CASE("fall-backs are listed in a report, and reach the other ranks") {
  const auto operation = Registry({paths::emulated}).create("_primitives");
  const weft_queue& queue = *operation->instance_context()->queue;
  for (const char* text : {"no \"first\" library", "no second library"})
    abi::call(queue.note_fallback, queue.self, text);
  io::Report report{.operation = "_primitives"};
  io::set_device_usage(report, *operation);
  CHECK(nlohmann::json::parse(io::to_json(report))["fallbacks"] ==
        nlohmann::json{"no \"first\" library", "no second library"});

  std::vector<io::ItemReports> others;
  on_ranks(2, [&](const std::shared_ptr<Communicator>& ranks) {
    auto gathered = io::reports_of_other_ranks(*ranks, {{ranks->rank(), {report, report}}});
    if (ranks->rank() == 0) others = std::move(gathered);
  });
  REQUIRE(others.size() == 1);
  CHECK(others[0].item == 1);
  REQUIRE(others[0].reports.size() == 2);
  CHECK(io::to_json(others[0].reports[1]) == io::to_json(report));
  CHECK(io::summary(others[0].reports[1]) == io::summary(report));
}
