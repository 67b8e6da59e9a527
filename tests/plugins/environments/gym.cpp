// The gym plugin, with the real Gymnasium in the Python that WEFT_PYTHON names.
#include <csignal>
#include <fstream>

#include "environments/checks/games.hpp"
#include "support/paths.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct Gymnasium : TrainingFixture {
  Gymnasium() { setenv("PYTHONPATH", (paths::source + "/tests/plugins/environments").c_str(), 1); }

  /// Runs gym_judge.py, and returns the number that it prints.
  [[nodiscard]] double judge(const std::string& line) const {
    const Outcome outcome =
        Process(Words{std::getenv("WEFT_PYTHON"), "-m", "gym_judge"} + words(line), folder.path())
            .wait();
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return std::stod(outcome.out);
  }

  /// Waits up to half a minute for the condition.
  static bool comes_true(const std::function<bool()>& condition) {
    for (int tries = 0; tries < 3000 && !condition(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return condition();
  }

  static bool has_ended(const std::string& pid) {
    std::string status;
    std::getline(std::ifstream("/proc/" + pid + "/stat"), status);
    return status.empty() || status.find(") Z ") != std::string::npos;
  }

  std::string short_run = "ppo -o out --environments 3 --rollout-steps 8 --total-steps 48 -e ";
};

}  // namespace

TEST_SUITE_BEGIN("gym");

TEST_CASE_FIXTURE(Gymnasium, "cartpole is CartPole-v1, step for step") {
  Games games({}, "cartpole", 1);
  std::ostringstream steps;
  steps.precision(9);
  for (int step = 0; step < 1500; ++step) {
    const auto seen = games.of("observations", 0);
    games.actions[0] = step < 1000 ? random.between(0, 1)
                                   : static_cast<int>(seen[2] + seen[3] + 0.1 * seen[1] > 0);
    for (const float value : seen) steps << value << ' ';
    games.step();
    steps << games.actions[0] << ' ' << games.has("terminated", 0) << ' ';
    for (const float value :
         games.of(games.has_ended(0) ? "final-observations" : "observations", 0))
      steps << value << ' ';
    steps << '\n';
  }
  write_text(folder / "steps.txt", steps.str());
  CHECK(judge("replay steps.txt") < 1e-6);
}

TEST_CASE_FIXTURE(Gymnasium,
                  "a policy from cartpole scores 475 in Gymnasium, with Weft and without") {
  succeed("ppo -e cartpole -o out --target-return 475");
  CHECK(measure("play -p out/policy.safetensors -e gym:CartPole-v1", "mean_return") >= 475);
  CHECK(judge("score out/policy.safetensors") >= 475);
}

TEST_CASE_FIXTURE(Gymnasium,
                  "the children's number changes nothing, and final observations come through") {
  Games one({{.backend = "gym", .threads = 1}}, "gym", 3, {{"id", "CartPole-v1"}});
  Games two({{.backend = "gym", .threads = 2}}, "gym", 3, {{"id", "CartPole-v1"}});
  while (!one.has_ended(2)) {
    one.step();
    two.step();
  }
  CHECK(std::ranges::equal(one.of("observations", 2), two.of("observations", 2)));
  CHECK_FALSE(std::ranges::equal(two.of("observations", 1), two.of("observations", 2)));
  CHECK(two.has("terminated", 2));
  CHECK(two.of("final-observations", 2)[2] > 0.2);
}

TEST_CASE_FIXTURE(Gymnasium, "continuous actions, discrete observations and Atari's Pong train") {
  for (const auto& [id, described] : {std::pair{"Pendulum-v1", "continuous 1"},
                                      {"FrozenLake-v1", "float32 16"},
                                      {"ALE/Pong-v5", "uint8 4x84x84"}}) {
    std::filesystem::remove_all(folder / "out");
    CHECK(measure(concat(short_run, "gym:", id), "steps") == 48);
    CHECK(policy_in("out").find(described) != std::string::npos);
  }
}

TEST_CASE_FIXTURE(Gymnasium, "an Atari id needs no version, and a game no NOOP") {
  for (const char* id : {"Pong", "ALE/Backgammon"}) {
    succeed(concat("ppo --overwrite -o out --environments 1 --total-steps 2 -e gym:", id));
    CHECK(policy_in("out").find("uint8 4x84x84") != std::string::npos);
  }
}

TEST_CASE_FIXTURE(Gymnasium, "with plain spaces, an Atari id without a version has raw frames") {
  succeed(
      "ppo -o out --environments 1 --total-steps 2 -e gym:Pong --environment-options "
      "plain-spaces=true");
  CHECK(policy_in("out").find("uint8 3x210x160") != std::string::npos);
}

TEST_CASE_FIXTURE(Gymnasium, "a short run keeps its defaults when it is made long") {
  succeed("ppo -o out -e gym:CartPole-v1 --total-steps 1024");
  succeed("ppo -o out --resume --total-steps 1e6 --target-return 10");
  CHECK(read_text(folder / "out/run.toml") == Containing{"environments = 16"});
}

TEST_CASE_FIXTURE(Gymnasium, "Breakout goes on after a lost life, though FIRE is never pressed") {
  Games games({{.backend = "gym"}}, "gym", 1, {{"id", "ALE/Breakout-v5"}});
  for (int step = 0; step < 1000 && !games.has_ended(0); ++step) games.step();
  CHECK(games.has("terminated", 0));
}

TEST_CASE_FIXTURE(Gymnasium, "a stuck child, and what it has started, end with the trainer") {
  for (const auto& [signal, status] : {std::pair{SIGKILL, -SIGKILL}, {SIGTERM, 143}}) {
    std::filesystem::remove(folder / "pids");
    std::filesystem::remove_all(folder / "out");
    const Process trainer(Words{program} + words(short_run + "gym:gym_judge:Stuck-v0 -c 1"),
                          folder.path());
    CHECK(comes_true([&] { return exists(folder / "pids"); }));
    trainer.signal(signal);
    CHECK(trainer.wait(60).status == status);
    for (const std::string& pid : words(read_text(folder / "pids")))
      CHECK(comes_true([&] { return has_ended(pid); }));
  }
}

TEST_CASE_FIXTURE(Gymnasium, "more environments than fit are refused once their size is known") {
  CHECK(refusal("gym --id gym_judge:Large-v0 --environments 1e9 -c 1 --rewards r.npy") ==
        Containing{"--environments is too large"});
}

TEST_CASE_FIXTURE(Gymnasium, "a policy's module is imported only if the command names it") {
  const std::string environment = "gym:gym_judge:Large-v0";
  succeed(short_run + environment);
  CHECK(refusal("play -p out/policy.safetensors") ==
        Containing{"give --environment " + environment});
  succeed("play -p out/policy.safetensors --episodes 1 -e " + environment);
}

TEST_CASE_FIXTURE(Gymnasium, "what Python lacks, and a child that dies, are clear errors") {
  CHECK(refusal(short_run + "gym:Nothing-v0") == Containing{"`Nothing` doesn't exist"});
  CHECK(refusal(short_run + "gym:gym_judge:Levers-v0") ==
        Containing{"Weft takes Discrete, MultiDiscrete"});
  CHECK(call(short_run + "gym:CartPole-v1", {}, {"WEFT_PYTHON=/no/python"}).err ==
        Containing{"cannot run /no/python"});
  write_text(folder / "gymnasium.py", "import absent_package");
  const Outcome lacking =
      call(short_run + "gym:CartPole-v1", {}, {"PYTHONPATH=" + folder.path().string()});
  CHECK(lacking.status == 2);
  CHECK(lacking.err == Containing{"-m pip install gymnasium"});
  // Outside a venv, pip may refuse to install anything.
  write_text(folder / "gymnasium.py", "import sys\nsys.prefix = sys.base_prefix\nimport absent");
  CHECK(call(short_run + "gym:CartPole-v1", {}, {"PYTHONPATH=" + folder.path().string()}).err ==
        Containing{"-m venv"});

  // These also show that the working directory's gymnasium.py is not imported.
  for (const auto& [id, message] :
       {std::pair{"Dying", "has died (Killed); it last printed: goodbye"},
        {"Forking", "has died (Killed)"},
        {"Raising", "ZeroDivisionError"}}) {
    const Outcome outcome = call(concat(short_run, "gym:gym_judge:", id, "-v0"));
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Containing{message});
  }
}
