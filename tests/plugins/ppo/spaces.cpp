// A plugin's environment with every kind of space, and what a long run needs.
#include "support/emulated_fixture.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string plugin = " --plugin " + paths::test_plugins + "/libbackend_environments.so";
const std::string dials =
    " -e dials --hidden 8 --environments 16 --rollout-steps 8 --batch-size 64 --learning-rate "
    "0.03" +
    plugin;

}  // namespace

TEST_SUITE_BEGIN("ppo");

TEST_CASE_FIXTURE(TrainingFixture, "masked parts are learnt from stacked pictures and numbers") {
  const std::string train = "ppo -o out --overwrite --total-steps 4096" + dials;
  const std::string play = "play -p out/policy.safetensors --episodes 64" + plugin;
  for (const std::string& backend :
       {std::string(" -b serial"), " -b emulated --plugin " + paths::emulated}) {
    CAPTURE(backend);
    succeed(concat(train, backend, " --frame-stack 2"));
    CHECK(measure(play + backend, "mean_return") == 1);
  }
  succeed(train);
  CHECK(measure(play, "mean_return") < 0.7);
}

TEST_CASE_FIXTURE(TrainingFixture, "the best policy outlasts a resume that learns nothing better") {
  succeed("ppo -o out --total-steps 4096 --frame-stack 2 --evaluate-every 1024" + dials);
  const std::string best = read_text(folder / "out/best-policy.safetensors");
  std::filesystem::remove(folder / "out/best-policy.safetensors");
  CHECK(measure("ppo -o out --resume --total-steps 4608 --learning-rate 1000 -e dials" + plugin,
                "evaluation_return") < 1);
  CHECK(reported("best_evaluation_return") == 1);
  CHECK(read_text(folder / "out/best-policy.safetensors") == best);
}

TEST_CASE_FIXTURE(TrainingFixture, "a run names the best policy only if it has written one") {
  const std::string run = "ppo -e cartpole -o out --overwrite --total-steps 256";
  CHECK(call(run).out == Containing{"wrote policy.safetensors, curve.svg, progress.csv in out"});
  CHECK(call(run + " --evaluate-every 256").out == Containing{"best-policy.safetensors"});
}

TEST_CASE_FIXTURE(TrainingFixture, "a resumed run says so if it has reached its target already") {
  succeed("ppo -e cartpole -o out --target-return 30");
  CHECK(call("ppo -o out --resume --total-steps 3e7").err == Containing{"raise --target-return"});
  CHECK(measure("ppo -o out --resume --target-return 100", "mean_return") >= 100);
}

TEST_CASE_FIXTURE(TrainingFixture, "weft check drives masked parts, and takes only legal ones") {
  const Outcome outcome =
      call("check " + paths::test_plugins + "/libbackend_environments.so --only dials");
  INFO(outcome.out);
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing{"passed       dials"});
}

TEST_CASE_FIXTURE(TrainingFixture, "a KL limit ends an update after the epoch that exceeds it") {
  const auto policy = [&](const std::string& options) {
    succeed("ppo -e cartpole -o out --overwrite --total-steps 4096 " + options);
    return policy_in("out");
  };
  CHECK(policy("--epochs 5 --max-kl 1e-9") == policy("--epochs 1"));
  CHECK(policy("--epochs 5 --max-kl 1000") == policy("--epochs 5"));
  CHECK(policy("--epochs 5") != policy("--epochs 1"));
}

TEST_CASE_FIXTURE(TrainingFixture, "a constant schedule does not depend on the total steps") {
  const auto distance = [&](const std::string& schedule) {
    const std::string run =
        "ppo -e cartpole -o out --overwrite --target-return 30 --schedule " + schedule;
    return measure(run + " --total-steps 1e5", "kl") - measure(run + " --total-steps 1e7", "kl");
  };
  CHECK(distance("constant") == 0);
  CHECK(distance("cosine") != 0);
}

TEST_CASE_FIXTURE(TrainingFixture, "the first deviation of an action is a share of its range") {
  const std::string run = "ppo -o out --overwrite --total-steps 64 --learning-rate 0" + docking;
  CHECK(measure(run, "entropy") - measure(run + " --action-std 0.5", "entropy") ==
        doctest::Approx(2 * std::log(2)));
}

TEST_CASE_FIXTURE(TrainingFixture, "an episode that is too long fails a run, or is cut") {
  succeed("ppo -e cartpole -o out --total-steps 128");
  const std::string play = "play -p out/policy.safetensors --max-steps 3 --episodes 40";
  CHECK(call(play).err == Containing{"has not ended in 3 steps"});
  CHECK(measure(play + " --cut-long-episodes", "mean_return") == 3);
}
