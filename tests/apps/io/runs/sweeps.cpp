// The sweeps of `weft run`, which keep their results.
#include <csignal>

#include "support/runs_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct SweepRunFixture : RunsFixture {
  SweepRunFixture() {
    write_text(folder / "grow.toml",
               "operation = 'grow'\ninput = 'in/a.png'\noutput = 'out'\n[sweep]\nrate = [0, "
               "1]\nseed = [0, 10]\n");
  }

  std::string sweep = "run grow.toml" + plugin;
};

int count_of(const std::string& part, const std::string& text) {
  int count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

}  // namespace

TEST_SUITE_BEGIN("kept-sweeps");

TEST_CASE_FIXTURE(SweepRunFixture,
                  "each combination gets a folder, a row and a part of the chart") {
  succeed(sweep);
  succeed(grow + " -o one --rate 0 --report r.json");
  const int sample = json("r.json")["metrics"]["value"];
  CHECK(text("out/sweep.csv") == concat("rate,seed,value,work,folder,remark\n",          //
                                        "0,0,", sample, ",15,\"rate=0,seed=0\",\n",      //
                                        "0,10,", sample, ",15,\"rate=0,seed=10\",\n",    //
                                        "1,0,", 4 * sample, ",15,\"rate=1,seed=0\",\n",  //
                                        "1,10,", 4 * sample + 10, ",15,\"rate=1,seed=10\",\n"));
  CHECK(text("out/rate=0,seed=0/value_0004.npy") == text("one/value_0004.npy"));
  const std::string chart = text("out/curve.svg");
  CHECK(count_of("<polygon", chart) == 2);
  CHECK(chart == Containing{">rate 1<"});
  CHECK(chart == Containing{"mean and range of 2 seeds"});

  succeed("run out/run.toml -o again --jobs 3");
  CHECK(tree("again") == tree("out"));
  succeed("bench grow.toml -o times --repeat 1" + plugin);
  CHECK(text("times.csv") == Containing{concat(',', 4 * sample + 10, ",15,")});
}

TEST_CASE_FIXTURE(SweepRunFixture, "--resume finishes the rest of a sweep, and what has changed") {
  succeed(sweep + " -o whole");
  succeed(sweep + " --shard 1/2");
  CHECK(count_of("\n", text("out/sweep.csv")) == 3);
  succeed(sweep + " -o shards --shard 1/2");
  succeed(sweep + " -o shards --shard 2/2");
  CHECK(text("shards/sweep.csv") == text("whole/sweep.csv"));
  const Outcome failed = call(sweep + " -o failing --set sweep.fail-at=[3,9]");
  CHECK(failed.status == 1);
  CHECK(failed.err == Containing{"rate=0,seed=10,fail-at=3: it has blown up"});
  CHECK(failed.out == Containing{"4 of 8 combinations done, and 4 failed"});
  CHECK(text("failing/sweep.csv") == Containing{"fail-at=3\",failed: it has blown up"});

  CHECK(succeed(sweep + " --resume") == Containing{"4 of 4 combinations done (2 up to date)"});
  CHECK(text("out/sweep.csv") == text("whole/sweep.csv"));
  CHECK(text("out/curve.svg") == text("whole/curve.svg"));
  CHECK(succeed(sweep + " --resume --set sweep.seed=[0,5,10]") ==
        Containing{"6 of 6 combinations done (4 up to date)"});
  CHECK(written_by(sweep + " --resume --seed 5 --rate 1 --steps 6") ==
        "out/rate=1,seed=5 out/curve.svg");

  add_picture("in/a.png");
  CHECK(call(sweep + " --resume").err ==
        Containing{"starts again, since the input for 'input' has other content"});
  CHECK(has("out/rate=0,seed=0/earlier-1/run.toml"));
}

TEST_CASE_FIXTURE(SweepRunFixture,
                  "a flag runs one value of a key, and the table keeps the other rows") {
  succeed(sweep);
  const std::string table = text("out/sweep.csv");
  const std::string record = text("out/run.toml");
  CHECK(succeed(sweep + " --seed 1e1 --overwrite") == Containing{"2 of 2 combinations done"});
  CHECK(text("out/sweep.csv") == table);
  CHECK(text("out/run.toml") == record);
  succeed(sweep + " --seed 7 --rate 1");
  CHECK(text("out/sweep.csv").starts_with(table + "1,7,"));
}

TEST_CASE_FIXTURE(
    SweepRunFixture,
    "a combination of ppo mixes no two values, and starts again after an early kill") {
  const std::string study =
      "ppo -e cartpole --environments 2 --hidden 4 -c 1 --set sweep.seed=[1] ";
  succeed(study + "-o whole --total-steps 2000 --learning-rate 0.01");
  succeed(study + "-o out --total-steps 1000");
  CHECK(call(study + "-o out --total-steps 2000 --learning-rate 0.01 --resume").err ==
        Containing{"starts again, since --learning-rate was not given and is now 0.01"});
  CHECK(text("out/seed=1/policy.safetensors") == text("whole/seed=1/policy.safetensors"));
  succeed(study + "-o out --total-steps 3000 --learning-rate 0.01 --resume");
  CHECK(text("out/seed=1/run.toml") == Containing{"[changes.before]\ntotal-steps = 2000"});

  const std::string long_study = study + "-o killed --total-steps 1e9";
  std::ignore = signal_after("killed/seed=1/policy.safetensors", SIGKILL, long_study);
  CHECK(!has("killed/seed=1/checkpoint.safetensors"));
  std::filesystem::remove(folder / "killed/seed=1/policy.safetensors");
  CHECK(
      signal_after("killed/seed=1/policy.safetensors", SIGTERM, long_study + " --resume").status ==
      143);
  CHECK(has("killed/seed=1/checkpoint.safetensors"));
  CHECK(!has("killed/seed=1/earlier-1"));
}

TEST_CASE_FIXTURE(SweepRunFixture, "jobs that are stopped save their work") {
  const std::string jobs = sweep + " --jobs 2 --steps 50 --checkpoint-every 0 --report r.json";
  const Outcome outcome =
      signal_after("out/rate=0,seed=10/value_0002.npy", SIGTERM, jobs + " --pause 400");
  CHECK(outcome.status == 143);
  CHECK(count_of("--resume goes on from it", outcome.err) == 2);
  CHECK(json("r.json")["runs"][1]["status"] == "interrupted");
  CHECK(json("r.json")["runs"][1]["combination"]["seed"] == 10);
  CHECK(succeed(jobs + " --resume") == Containing{"4 of 4 combinations done"});
  CHECK(count_of(",153,", text("out/sweep.csv")) == 4);
}

TEST_CASE_FIXTURE(SweepRunFixture, "an operation that writes a file is swept into folders too") {
  add_picture("other/a.png");
  write_text(folder / "configs/job.toml",
             "operation = 'denoise'\noutput = '../out/clean.tif'\n[sweep]\ninput = ['../in/a.png', "
             "'../other/a.png']\nsigma = [2.5]\n");
  succeed("run configs/job.toml");
  succeed("run out/run.toml -o again");
  int combinations = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "out")) {
    if (!entry.is_directory()) continue;
    const std::string name = entry.path().filename();
    succeed(concat("run out/", name, "/run.toml -o one"));
    CHECK(text("one/clean.tif") == read_text(entry.path() / "clean.tif"));
    ++combinations;
  }
  CHECK(combinations == 2);
  CHECK(text("again/sweep.csv") == Containing{"input,sigma,levels,reported_sigma,"});

  succeed("denoise -i in/*.png -o many --set sweep.levels=[1,2]");
  CHECK(has("many/levels=2/d.png"));
  CHECK(count_of("\n", text("many/sweep.csv")) == 9);
  CHECK(succeed("run many/run.toml --resume") == Containing{"(2 up to date)"});
  CHECK(call("run many/run.toml -i in/b.png").err ==
        Containing{"leaves the sweep's table as it is"});
  CHECK(count_of("\n", text("many/sweep.csv")) == 9);
  CHECK(text("many/levels=1/run.toml") == Containing{"in/*.png"});
  add_picture("in/e.png");
  CHECK(call("run many/run.toml -o more").err == Containing{"one that differs is 'in/e.png'"});
}

TEST_CASE_FIXTURE(SweepRunFixture, "a sweep is refused before anything is run or replaced") {
  CHECK(refusal(sweep + " --set sweep.rate=[0,2]") == Containing{"--rate must be at most 1"});
  CHECK(refusal(sweep + " --set sweep.rate=[1,1.0]") == Containing{"twice"});
  CHECK(refusal(sweep + " --set sweep.output=['a']") == Containing{"cannot be swept"});
  CHECK(refusal(sweep + " --set sweep.input=['in/a.png','none.png']") ==
        Containing{"cannot read 'none.png'"});
  CHECK(refusal(sweep + " --report out/sweep.csv") == Containing{"two purposes"});
  write_text(folder / "mine/sweep.csv", "a,b\n");
  CHECK(refusal(sweep + " -o mine") == Containing{"'mine/sweep.csv', which no sweep has made"});
  succeed(grow + " -o bake");
  CHECK(refusal(sweep + " -o bake") == Containing{"which no sweep has made"});
  const std::string before = folder.snapshot();
  CHECK(succeed(sweep + " --dry-run") == Containing{"4 of 4 combinations would run"});
  CHECK(folder.snapshot() == before);
}

TEST_CASE_FIXTURE(SweepRunFixture, "a pipeline is swept, and a policy goes from ppo to play") {
  write_text(folder / "job.toml", R"(
    output = "out"
    [[step]]
    operation = "ppo"
    environment = "cartpole"
    environments = 2
    hidden = [4]
    total-steps = 1
    output = "run"
    [[step]]
    operation = "play"
    policy = "@ppo.policy"
    episodes = 2
    [sweep]
    ppo.seed = [1, 2])");
  succeed("run job.toml");
  CHECK(text("out/sweep.csv") == Containing{",play.mean_return,"});
  const std::string table = text("out/sweep.csv");
  CHECK(succeed("run job.toml --resume") == Containing{"(2 up to date)"});
  CHECK(text("out/sweep.csv") == table);

  succeed("run job.toml --resume --set play.episodes=3 --report r.json");
  const nlohmann::json runs = json("r.json")["runs"];
  CHECK(runs[2]["status"] == "up to date");
  succeed("play -p out/*/run/policy.safetensors --episodes 3 --report r.json");
  CHECK(json("r.json")["runs"][1]["metrics"] == runs[3]["metrics"]);

  // The policy needs no folder to reach the next step.
  std::string config = text("job.toml");
  write_text(folder / "job.toml", config.erase(config.find("output = \"run\""), 14));
  succeed("run job.toml -o plain --set play.episodes=3 --report r.json");
  CHECK(json("r.json")["runs"][3]["metrics"] == runs[3]["metrics"]);
  CHECK(!has("plain/ppo.seed=2/run"));
}

TEST_CASE_FIXTURE(SweepRunFixture, "--set and a sweep reach into a list of tables") {
  write_text(folder / "job.toml", R"(
    operation = "scale"
    input = "in/a.png"
    output = "o.png"
    ball = [{radius = 1}, {radius = 10, center = [0, 0, 100]}])");
  const std::string job = "run job.toml --report r.json --plugin " + kit_plugin;
  succeed(job + " --set ball.1.radius=20 --set ball[0].center.2=1000");
  CHECK(json("r.json")["metrics"]["reach"] == 1121);
  CHECK(refusal(job + " --set ball.2.radius=1") ==
        Containing{"--set ball.2.radius: 'ball' has no item 2"});
  CHECK(refusal(job + " --set ball.0.radios=1") == Containing{"did you mean 'radius'"});
  CHECK(refusal(job + " --set ball.0.radius=-1") ==
        Containing{"--set ball.0.radius must be at least 0"});
  CHECK(refusal(job + " --set ball.radius=1") == Containing{"as in ball.0"});

  write_text(folder / "job.toml", text("job.toml") + "\n[sweep]\nball.0.radius = [2, 3]\n");
  succeed(job + " -o out");
  CHECK(text("out/sweep.csv") == Containing{"\n3,113,ball.0.radius=3,\n"});
  CHECK(has("out/ball.0.radius=3/o.png"));
  write_text(folder / "job.toml", text("job.toml") + "ball.1.radius = [1, -1]\n");
  CHECK(refusal(job + " -o out") ==
        Containing{"job.toml:8: the key 'ball.1.radius' must be at least 0"});
}
