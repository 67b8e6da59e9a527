// `weft ppo` and `weft play`: their files, resuming, and the input that they refuse.
#include <csignal>

#include "formats/safetensors/safetensors.hpp"
#include "support/paths.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string brief = "ppo -e cartpole --environments 8 --rollout-steps 16 --hidden 8,8 ";

/// A policy file's content, after `change` has seen its tensors and texts.
std::string changed_policy(const std::string& original, const std::function<void(Data&)>& change) {
  std::vector<char> content(original.begin(), original.end());  // The change writes into it.
  Data policy = formats::decode_safetensors({content.data(), content.size()});
  change(policy);
  std::string changed;
  formats::encode_safetensors(policy, [&](std::string_view piece) { changed += piece; });
  return changed;
}

}  // namespace

TEST_SUITE_BEGIN("ppo");

TEST_CASE_FIXTURE(TrainingFixture,
                  "the defaults learn CartPole, and leave a table, a curve and a policy") {
  CHECK(measure("ppo -e cartpole -o out --target-return 475", "mean_return") >= 475);
  CHECK(reported("steps") < 400'000);
  CHECK(read_text(folder / "out/progress.csv")
            .starts_with("report,steps,steps_per_second,mean_return,episodes,policy_loss,value_"
                         "loss,entropy,kl,"));
  CHECK(read_text(folder / "out/curve.svg") == Containing{"mean return"});
  CHECK(measure("play --policy out/policy.safetensors --episodes 40", "mean_return") >= 475);

  const std::string content = policy_in("out");
  const Data policy = formats::decode_safetensors(content);
  CHECK(policy.arrays.size() == 6);
  CHECK(policy.array("policy.0.weight").shape() == std::vector<Index>{64, 4});
  CHECK(policy.array("policy.4.bias").shape() == std::vector<Index>{2});
  CHECK(*find_item<std::string>(policy.attributes, "layers") ==
        "Linear(4, 64), Tanh(), Linear(64, 64), Tanh(), Linear(64, 2)");
}

TEST_CASE_FIXTURE(TrainingFixture, "a seed gives one policy, and another seed another") {
  succeed(brief + "-o a --total-steps 1000 --seed 1");
  succeed(brief + "-o b --total-steps 1000 --seed 1 --repeat 2");
  succeed(brief + "-o c --total-steps 1000 --seed 2");
  CHECK((policy_in("a") == policy_in("b")));
  CHECK((policy_in("a") != policy_in("c")));
}

TEST_CASE_FIXTURE(TrainingFixture,
                  "the first minibatch has a ratio of 1, for every kind of network") {
  for (const char* line : {"-e cartpole", "-e pong --observation pixels --screen-size 42",
                           "-e pong --observation pixels --screen-size 42 --network mlp"}) {
    CHECK(
        std::abs(measure(
            concat("ppo --environments 4 --rollout-steps 4 --epochs 1 --total-steps 48 --hidden 8 ",
                   line, " -o ", random.between(0, 1e9)),
            "kl")) < 1e-7);
  }
}

TEST_CASE_FIXTURE(
    TrainingFixture,
    "a truncated episode's last observation is valued, and the policy takes raw ones") {
  succeed(
      "ppo -o out --total-steps 30000 --environments 128 --rollout-steps 4 --hidden 16 "
      "--learning-rate 0.03" +
      rooms);
  succeed("play -p out/policy.safetensors --episodes 30 --returns r.csv" + rooms);
  const std::string returns = read_text(folder / "r.csv");
  CHECK(returns == Containing{"\n0"});
  CHECK(returns.find("0.5") == std::string::npos);
}

TEST_CASE_FIXTURE(TrainingFixture, "a run that misses its target says so, saves, and can go on") {
  const Outcome outcome =
      call(brief + "-o out --total-steps 500 --target-return 475 --checkpoint-every 0");
  CHECK(outcome.status == 0);
  CHECK(policy_in("out").find(R"("steps":"504")") != std::string::npos);
  CHECK(outcome.err == Containing{"the target return of 475 was not reached in 504 steps"});
  const std::string table = read_text(folder / "out/progress.csv");
  CHECK(call(brief + "-o out --total-steps 1000 --resume").err == Containing{"in 1000 steps"});
  CHECK(read_text(folder / "out/progress.csv").starts_with(table));
}

TEST_CASE_FIXTURE(TrainingFixture,
                  "a run goes on with the same network and environment, or is refused") {
  succeed(brief + "-o out --total-steps 1000");
  const std::string policy = policy_in("out");
  CHECK(measure(brief + "-o out --total-steps 1000 --resume", "steps") == 1000);
  succeed(brief + "-o out --total-steps 1100 --resume --learning-rate 0");
  CHECK((policy_in("out").substr(policy_in("out").size() - 300) ==
         policy.substr(policy.size() - 300)));  // The layers that hold no scaling.
  CHECK(refusal(brief + "-o out --resume --normalize=false") == Containing{"--normalize was true"});
  CHECK(refusal(brief + "-o out --resume --hidden 9") ==
        Containing{"--hidden was 8,8 and is now 9"});
  CHECK(refusal(brief + "-o out --resume -e pong") == Containing{"--environment was cartpole"});
}

TEST_CASE_FIXTURE(TrainingFixture, "Ctrl-C saves a checkpoint") {
  CHECK(interrupt(brief + "--checkpoint-every 0", SIGINT).status == 130);
  CHECK(measure(brief + "-o out --total-steps 1 --resume", "steps") >= 256);
}

TEST_CASE_FIXTURE(TrainingFixture, "a NaN stops the run, and the last good checkpoint stays") {
  const std::string line =
      "ppo -o out --environments 128 --rollout-steps 4 --hidden 4 --checkpoint-every 1" + rooms;
  Outcome outcome = call(line + " --environment-options nan-after=12");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing{"after 1536 steps: an observation or a reward is NaN"});
  CHECK(measure(line + " --resume --total-steps 2048", "steps") == 2048);
  outcome = call("play -p out/policy.safetensors --environment-options dark=true" + rooms);
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing{"an observation that is NaN"});

  outcome = call(brief + "-o huge --learning-rate 1e38");
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing{"the loss is NaN"});
  succeed("play -p huge/policy.safetensors");
}

TEST_CASE_FIXTURE(TrainingFixture, "what cannot be trained is refused") {
  const auto refused = [&](const std::string& options) { return refusal("ppo -o out " + options); };
  CHECK(refused("-e pong --environments 4 --rollout-steps 8 --batch-size 33") ==
        Containing{"more than the 32 steps"});
  CHECK(refused("-e pong --environment-options seed=1") == Containing{"'seed' is set by the run"});
  CHECK(refused("-e pong --batch-size 0") == Containing{"--batch-size must be at least 1"});
  CHECK(refused("-e pong --network nature-cnn") == Containing{"needs pixels"});
  CHECK(refused("-e pong --observation pixels --environments 1e6 --rollout-steps 1000") ==
        Containing{"MB are available"});
  CHECK(refused("-e pong --observation sound") == Containing{"one of state, pixels"});
  CHECK(refused("-e pong --screen-size 50") == Containing{"84 or 42"});
  CHECK(refused("-e cartpole --observation pixels") == Containing{"'observation' is unknown"});
  CHECK(refused("-e pong --environment-options fast") == Containing{"KEY=VALUE"});
  CHECK(refused("-e pomg") == Containing{"pong"});
  CHECK(refused("-e ppo") == Containing{"no environment"});
  CHECK(refused("-e play") == Containing{"no environment"});  // It is a Simulator too.
}

TEST_CASE_FIXTURE(TrainingFixture, "a damaged or mismatched policy is refused with the cause") {
  succeed(brief + "-o out --total-steps 1");
  const std::string good = policy_in("out");
  const auto refused = [&](const std::string& content, const std::string& options = "") {
    write_text(folder / "p.safetensors", content);
    return refusal("play -p p.safetensors " + options);
  };
  CHECK(refused(good.substr(0, good.size() - 1)) == Containing{"truncated"});
  CHECK(refused("") == Containing{"p.safetensors"});
  CHECK(refused(read_text(folder / "out/checkpoint.safetensors")) ==
        Containing{"it is a checkpoint"});
  CHECK(refused(good, "-e pong") == Containing{"float32 4, and the environment's are float32 8"});
  CHECK(refused(changed_policy(good, [](Data& p) {
          p.array("policy.2.bias").data<float>()[1] = NAN;
        })) == Containing{"policy.2.bias holds a NaN"});
  CHECK(refused(changed_policy(good, [](Data& p) { p.arrays.erase(p.arrays.begin() + 2); })) ==
        Containing{"no tensor policy.2.bias"});
  CHECK(refused(changed_policy(good, [](Data& p) { p.attributes.emplace_back("version", "3"); })) ==
        Containing{"later Weft"});

  const auto with_texts = [&](const Options& texts) {
    return changed_policy(good, [&](Data& p) { p.attributes = texts; });
  };
  CHECK(
      refused(with_texts({{"layers", "Linear(4, 8), ReLU(), Linear(8, 8), ReLU(), Linear(8, 2)"}}),
              "-e cartpole") == Containing{"its layers are"});
  CHECK(refused(with_texts({{"environment", "gym:\x1b[2J:Game-v0"}})).find('\x1b') ==
        std::string::npos);
  CHECK(refused(with_texts({{"environment", "gym:mine:Game-v0"}})) ==
        Containing{"give --environment gym:mine:Game-v0"});
  for (const char* named : {"", "-e gym:CartPole-v1"}) {
    CHECK(refused(with_texts({{"environment", "gym:CartPole-v1"},
                              {"environment-options", "id=mine:Game-v0"}}),
                  named) == Containing{"give --environment-options id=mine:Game-v0"});
  }

  write_text(folder / "p.safetensors", changed_policy(good, [](Data& p) {
               std::fill_n(p.array("policy.2.bias").data<float>(), 8, 100);
               std::fill_n(p.array("policy.4.weight").data<float>(), 16, 3e38F);
             }));
  CHECK(refusal("play -p p.safetensors", 1) == Containing{"an output that is NaN or infinite"});

  // As PyTorch would save it.
  const std::string bare = changed_policy(good, [](Data& p) { p.attributes.clear(); });
  CHECK(refused(bare) == Containing{"give --environment"});
  CHECK(refused(bare, "-e pong") == Containing{"policy.0.weight is float32 8x4"});
  CHECK(measure("play -p p.safetensors -e cartpole", "steps") ==
        measure("play -p out/policy.safetensors", "steps"));
}

TEST_CASE_FIXTURE(TrainingFixture, "play draws its actions only when asked, and records a game") {
  succeed(brief + "-o out --total-steps 1");
  const std::string line = "play -p out/policy.safetensors --episodes 1 ";
  const double steps = measure(line + "--video game.apng", "steps");
  CHECK(load(folder / "game.apng").width == 352);
  const std::string video = read_text(folder / "game.apng");
  CHECK(video[video.find("acTL") + 7] == static_cast<char>(steps));
  CHECK(measure(line + "--video game.gif", "steps") == steps);
  CHECK(read_text(folder / "game.gif").starts_with("GIF89a"));
  CHECK(measure(line + "--episodes 50 --sample", "steps") !=
        measure(line + "--episodes 50", "steps"));
  CHECK(refusal(line + "--video game.avi") == Containing{".gif .mp4 .webm .apng"});
  succeed("ppo -o rooms --total-steps 1" + rooms);
  CHECK(refusal("play -p rooms/policy.safetensors --video v.gif" + rooms) ==
        Containing{"draws no picture"});
}

TEST_CASE_FIXTURE(TrainingFixture,
                  "a GPU's network learns the same from environments on the CPU, and the reverse" *
                      doctest::test_suite("emulated")) {
  const std::string line = brief + "--total-steps 256 --plugin " + paths::emulated + " ";
  for (const auto& [network, environments] :
       {std::pair{"emulated", "serial"}, {"serial", "emulated"}}) {
    succeed(concat(line, "-b ", network, " -o ", network));
    succeed(concat(line, "-b ", network, " -o with-", environments, " --environment-backend ",
                   environments));
    CHECK((policy_in(network) == policy_in(concat("with-", environments))));
  }
  // A plugin's environment works on the host, although its ports would take device memory.
  succeed(line + "-b emulated -o rooms" + rooms);
}

TEST_CASE_FIXTURE(TrainingFixture, "the stored policy and checkpoint of version 1 open") {
  std::filesystem::copy(data_folder / "ppo", folder / "out");
  CHECK(measure("play -p out/policy.safetensors", "mean_return") > 475);
  CHECK(call("ppo -e cartpole --hidden 8,8 -o out --resume --total-steps 5e5 --report r.json")
            .status == 0);
  CHECK(reported("mean_return") > 400);
}
