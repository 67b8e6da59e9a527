// Checkpoints and policies that release 1.0 wrote must do today what they did then. A checkpoint is
// the network's raw memory, so these tests fail if the order of that memory changes. The numbers
// are those that release 1.0 reported. tests/data/README.md has its commands.
#include "check/support/array.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "support/paths.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct StoredRun : TrainingFixture {
  /// Resumes for two updates with the gradient clipped to nothing, so that only the stored moments
  /// of Adam move the parameters. Checks the policy against the one that release 1.0 then wrote.
  void resume_and_compare(const std::string& name, const std::string& options) const {
    const std::filesystem::path stored = data_folder / "ppo" / name;
    std::filesystem::create_directory(folder / "out");
    std::filesystem::copy(stored / "checkpoint.safetensors", folder / "out");
    const Outcome outcome =
        call("ppo -o out --resume --max-gradient-norm 1e-30 --report r.json " + options);
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);

    const std::string then = read_text(stored / "resumed-policy.safetensors");
    const std::string now = policy_in("out");
    const Data expected = formats::decode_safetensors(then);
    const Data actual = formats::decode_safetensors(now);
    REQUIRE(actual.arrays.size() == expected.arrays.size());
    for (const auto& named : expected.arrays) {
      CAPTURE(named.first);
      const Array wanted(named.second);
      CHECK(max_difference(Array(actual.array(named.first)), wanted) < 1e-4 * wanted.largest());
    }
  }

  static doctest::Approx about(double value) {
    return doctest::Approx(value).epsilon(1e-3).scale(0);
  }
};

}  // namespace

TEST_SUITE_BEGIN("ppo");

// A policy file leaves out the value's parameters, so the value's loss pins those.

TEST_CASE_FIXTURE(StoredRun, "a CNN's checkpoint of version 1 resumes as it did") {
  resume_and_compare(
      "cnn",
      "-e pong --observation pixels --screen-size 42 --hidden 2 --environments 2 "
      "--rollout-steps 32 --seed 2 --gamma 0.95 --total-steps 384 --learning-rate 0.01");
  CHECK(reported("value_loss") == about(0.00552754));
}

TEST_CASE_FIXTURE(StoredRun,
                  "a checkpoint of version 1 with continuous actions resumes as it did") {
  resume_and_compare("continuous",
                     "--hidden 5,3 --environments 4 --rollout-steps 32 --epochs 2 --batch-size 64 "
                     "--total-steps 4352 --learning-rate 0.1" +
                         docking);
  CHECK(reported("value_loss") == about(0.0903110));
}

TEST_CASE_FIXTURE(StoredRun, "a continuous policy of version 1 scores what it did") {
  std::filesystem::copy(data_folder / "ppo/continuous/resumed-policy.safetensors",
                        folder / "p.safetensors");
  const std::string line = "play -p p.safetensors --episodes 4" + docking;
  CHECK(measure(line, "mean_return") == about(-42.3115));
  CHECK(measure(line + " --sample", "mean_return") == about(-42.6916));  // This uses log_std.
}

TEST_CASE_FIXTURE(StoredRun, "a policy and a checkpoint of version 2 still know their task") {
  const std::string plugin = " --plugin " + paths::test_plugins + "/libbackend_environments.so";
  std::filesystem::copy(data_folder / "ppo/version-2/policy.safetensors", folder / "p.safetensors");
  CHECK(measure("play -p p.safetensors --episodes 64" + plugin, "mean_return") == 1);

  std::filesystem::create_directory(folder / "out");
  std::filesystem::copy(data_folder / "ppo/version-2/checkpoint.safetensors", folder / "out");
  succeed("ppo -o out --resume --total-steps 4224 --learning-rate 0 --evaluate-every 0" + plugin);
  for (const char* name : {"policy", "best-policy"})
    CHECK(measure(concat("play --episodes 64 -p out/", name, ".safetensors", plugin),
                  "mean_return") == 1);
}
