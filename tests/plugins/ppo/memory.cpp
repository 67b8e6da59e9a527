// The memory that a run says it needs, against the memory that it takes.
#include <weft/sdk/memory/buffer_set.hpp>
#include <weft/system.hpp>

#include "check/support/runner.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// The host divides the free memory among the ranks of a machine. This rank gets about 2 MB.
class CrowdedMachine final : public SingleProcess {
 public:
  [[nodiscard]] int local_ranks() const override { return ranks_; }

 private:
  int ranks_ = static_cast<int>(available_memory() / 2'000'000);
};

/// The bytes in "the job needs N MB".
double bytes_needed(const std::string& refusal) {
  const std::size_t at = refusal.find("the job needs ");
  INFO(refusal);
  REQUIRE(at != std::string::npos);
  return 1e6 * std::stod(refusal.substr(at + 14));
}

/// The estimate that `ppo` gives when it refuses a job, divided by the bytes of its buffers and its
/// outputs when it runs that job.
double estimate_over_use(Options options) {
  options.insert(options.end(), {{"environments", 2}, {"total-steps", 2}});
  const auto create = [&](const Placement& placement) {
    auto ppo = registry().create("ppo", options, placement);
    for (const char* port : {"policy", "checkpoint"}) ppo->data(port).is_wanted = true;
    return ppo;
  };
  Placement crowded{.backend = "serial"};
  crowded.communicator = std::make_shared<CrowdedMachine>();
  const double estimate = bytes_needed(message_of<InputError>([&] { create(crowded)->start(); }));

  const auto ppo = create({.backend = "serial"});
  double used = ppo->run().metric("memory");
  for (const char* port : {"policy", "checkpoint"}) {
    for (const auto& named : ppo->data(port).arrays)
      used += 4 * static_cast<double>(named.second.size());
  }
  return estimate / used;
}

}  // namespace

TEST_SUITE_BEGIN("ppo");

TEST_CASE("the memory that ppo asks for covers what it takes, and is close to it") {
  // Most of the memory goes to the transitions, to the observations, and to the parameters.
  const std::vector<Options> jobs{
      {{"environment", "cartpole"}, {"rollout-steps", 400'000}},
      {{"environment", "pong"}, {"observation", "pixels"}, {"rollout-steps", 1000}, {"hidden", 8}},
      {{"environment", "pong"}, {"observation", "pixels"}, {"network", "mlp"}, {"hidden", 16}}};
  for (const Options& job : jobs) {
    const double ratio = estimate_over_use(job);
    CHECK(ratio >= 1);
    CHECK(ratio < 1.08);
  }
}

TEST_CASE_FIXTURE(TrainingFixture, "a billion environments are refused before memory is filled") {
  for (const std::string line : {"pong --rewards r.npy", "ppo -e pong -o out --rollout-steps 1"}) {
    const Outcome outcome = call(line + " --observation pixels --environments 1e9");
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing{"is too large"});
    CHECK(outcome.peak_kib < 1'000'000);  // Their actions alone are four times that.

    // Each has its observation and its final observation, and a rollout keeps a third.
    const double stacks = line.starts_with("ppo") ? 3 : 2;
    const double ratio = bytes_needed(outcome.err) / (1e9 * stacks * 4 * 84 * 84);
    CHECK(ratio > 1);
    CHECK(ratio < 1.01);
  }
}

TEST_CASE("the size of a buffer does not overflow") {
  CHECK(saturated_bytes(1 << 30, 1 << 20) == Index{1} << 50);
  CHECK(saturated_bytes(1 << 30, Index{1} << 40) > Index{1} << 60);
  CHECK(saturated_bytes(1 << 30, 0) == 0);
}
