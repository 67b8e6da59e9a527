// What a job under a scheduler needs: a log, a time limit, signals, and configs that fit any
// machine.
#include <csignal>

#include "support/runs_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("scheduler");

TEST_CASE_FIXTURE(RunsFixture,
                  "off a terminal, a long run logs its start, its rate and the time left") {
  const std::string long_run = grow + " -o out --steps 100000 --pause 5";
  const Process process(command(long_run), folder.path(), {"WEFT_LOG_SECONDS=0.2"});
  wait_until([&] { return process.err_so_far().find(" left\n") != std::string::npos; });
  process.signal(SIGTERM);
  const std::string log = process.wait().err;
  CHECK(log.substr(0, log.find('\n')) ==
        Containing{" started grow on resumable, 1 thread, into 'out'"});
  for (const char* part : {"grow: 0%, frame ", ", value ", " frames/"})
    CHECK(log == Containing{part});

  const Outcome quiet =
      call(grow + " -o out --steps 10 --pause 50 --quiet", {}, {"WEFT_LOG_SECONDS=0.01"});
  CHECK(quiet.err == "");
  CHECK(quiet.out.starts_with("grow on resumable"));
  CHECK(call(grow + " -o short --verbose").err == Containing{" started grow"});
  CHECK(refusal(grow + " -o out --quiet --verbose") == Containing{"contradict"});
}

TEST_CASE_FIXTURE(RunsFixture,
                  "a run that meets its time limit saves, and has a status of its own") {
  succeed(grow + " -o whole --steps 100");
  const Outcome outcome = call(
      grow + " -o out --steps 100 --pause 100 --time-limit 2 --checkpoint-every 0 --report r.json");
  CHECK(outcome.status == 75);
  CHECK(outcome.err == Containing{"stopped for the time limit"});
  CHECK(json("r.json")["status"] == "out of time");
  const int last = json("r.json").value("frame", -1);
  CHECK(call(grow + " -o out --steps 100 --resume --pause 0 --time-limit 600").out ==
        Containing{concat("frames ", last + 1, " to 100")});
  CHECK(text("out/value_0100.npy") == text("whole/value_0100.npy"));

  CHECK(call("settle -i in/*.png -o out/{name}.npy --steps 20 --pause 100 --time-limit 1" + plugin)
            .status == 75);
  succeed("settle -i in/*.png -o out/{name}.npy --steps 20 --pause 0 --resume" + plugin);
  succeed(settle + " -o whole.npy --steps 20");
  CHECK(text("out/a.npy") == text("whole.npy"));
}

TEST_CASE_FIXTURE(RunsFixture, "SIGUSR1 saves and goes on, and SIGHUP saves and stops") {
  const std::string long_run = grow + " -o out --steps 100000 --pause 5 --checkpoint-every 0";
  const Process process(Words{"env", "--default-signal=HUP"} + command(long_run), folder.path());
  wait_until([&] { return has("out/value_0003.npy"); });
  const std::string first = text("out/checkpoint.safetensors");
  process.signal(SIGUSR1);
  wait_until([&] { return process.err_so_far().find(" is saved\n") != std::string::npos; });
  const std::string second = text("out/checkpoint.safetensors");
  CHECK(second.size() > first.size());
  process.signal(SIGHUP);
  CHECK(process.wait().status == 129);
  CHECK(text("out/checkpoint.safetensors") != second);

  const Process ignoring(Words{"nohup"} + command(grow + " -o kept --steps 50 --pause 10"),
                         folder.path());
  wait_until([&] { return has("kept/value_0001.npy"); });
  ignoring.signal(SIGHUP);
  CHECK(ignoring.wait().status == 0);
}

TEST_CASE_FIXTURE(RunsFixture, "the Slurm script takes its shard, and queues itself again") {
  write_text(folder / "bin/srun", "#!/bin/sh\nshift\nexec \"$@\"\n");
  write_text(folder / "bin/scontrol", "#!/bin/sh\necho \"$@\" > requeued\n");
  for (const char* name : {"bin/srun", "bin/scontrol"})
    std::filesystem::permissions(folder / name, std::filesystem::perms::owner_all);
  write_text(
      folder / "job.toml",
      "operation = 'grow'\ninput = 's.png'\noutput = 'out'\nsteps = 50\n[sweep]\nseed = [1, 2]\n");
  const auto submit = [&](const std::string& flags) {
    const Words slurm{
        concat("PATH=", (folder / "bin").string(), ':', paths::build, "/bin:/usr/bin:/bin"),
        concat("SLURM_JOB_END_TIME=", std::time(nullptr) + 600),
        "SLURM_ARRAY_JOB_ID=70",
        "SLURM_ARRAY_TASK_ID=1",
        "SLURM_ARRAY_TASK_MIN=0",
        "SLURM_ARRAY_TASK_COUNT=2"};
    return Process(Words{paths::source + "/configs/slurm.sh"} + words("job.toml" + plugin + flags),
                   folder.path(), slurm)
        .wait();
  };
  CHECK(submit(" --pause 100 --time-limit 0.5").status == 75);
  CHECK(text("requeued") == "requeue 70_1\n");
  CHECK(submit("").status == 0);
  CHECK(has("out/seed=2/value_0050.npy"));
  CHECK(!has("out/seed=1"));
}

TEST_CASE_FIXTURE(RunsFixture, "a config includes others, and each path starts from its own file") {
  write_text(folder / "base/base.toml",
             "operation = 'grow'\ninput = '../in/a.png'\nrate = 0.1\nseed = 1\n[sweep]\nsteps = "
             "[1, 2]\npause = [0]\n");
  write_text(folder / "base/more.toml", "include = 'base.toml'\nseed = 2\n");
  write_text(folder / "job.toml",
             "include = ['base/more.toml']\noutput = 'out'\nrate = 0.2\n[sweep]\nsteps = [3]\n");
  succeed("run job.toml --report r.json" + plugin);
  const nlohmann::json options = json("r.json")["runs"].at(0)["options"];
  CHECK(options["input"] == "in/a.png");
  CHECK(options["rate"] == 0.2);
  CHECK(options["seed"] == 2);
  CHECK(options["output"] == "out/steps=3,pause=0");
  CHECK(refusal("run job.toml --report base/base.toml" + plugin) == Containing{"two purposes"});

  write_text(folder / "base/more.toml", "include = 'base.toml'\nsede = 2\n");
  CHECK(refusal("run job.toml" + plugin) ==
        Containing{"base/more.toml:2: the key 'sede' is unknown"});
  write_text(folder / "base/more.toml", "include = '../job.toml'\n");
  CHECK(refusal("run job.toml") == Containing{"base/more.toml:1: the key 'include' leads back to"});
  write_text(folder / "base/more.toml", "include = 'none.toml'\n");
  CHECK(refusal("run job.toml") == Containing{"cannot read 'base/none.toml'"});
}

TEST_CASE_FIXTURE(RunsFixture, "a variable in a path is expanded, or is an error") {
  const std::string scratch = "WEFT_SCRATCH=" + (folder / "x [1]").string();
  add_picture("x [1]/in/a.png");
  write_text(folder / "configs/job.toml",
             "operation = 'denoise'\ninput = '${WEFT_SCRATCH}/in/*.png'\noutput = "
             "'$WEFT_SCRATCH/out/{name}.png'\n");
  CHECK(call("run configs/job.toml", {}, {scratch}).status == 0);
  CHECK(has("x [1]/out/a.png"));
  CHECK(refusal("run configs/job.toml") ==
        Containing{"uses the variable WEFT_SCRATCH, which is not set"});
  CHECK(refusal("denoise -i s.png -o $WEFT_SCRATCH/o.png") == Containing{"which is not set"});
  CHECK(refusal("denoise -i s.png -o run-$WEFT_SCRATCH/o.png") == Containing{"which is not set"});
  CHECK(call("denoise -i s.png -o ${WEFT_SCRATCH}/o.png", {}, {"WEFT_SCRATCH="}).err ==
        Containing{"which is empty"});
  CHECK(written_by("denoise -i s.png -o $$WEFT_SCRATCH/a$b$5.png") == "$WEFT_SCRATCH/a$b$5.png");
  CHECK(written_by("denoise -i $WEFT_SCRATCH/*.png -o again/{name}.png") == "again/a$b$5.png");
  CHECK(call("denoise -i s.png -o $WEFT_SCRATCH/o.png", {}, {scratch}).err ==
        Containing{"may mean the variable"});
}

TEST_CASE_FIXTURE(RunsFixture, "a folder in WEFT_PLUGIN_PATH that does not exist is named") {
  const Outcome outcome = call("denoise -i s.png -o o.png", {}, {"WEFT_PLUGIN_PATH=in:nowhere"});
  CHECK(outcome.status == 0);
  CHECK(outcome.err == "weft: warning: WEFT_PLUGIN_PATH names 'nowhere', which does not exist\n");
}

TEST_CASE_FIXTURE(RunsFixture, "the shell completes steps, environments and wavelets") {
  write_text(folder / "job.toml",
             "[[step]]\nname = 'smooth'\noperation = 'denoise'\n[[step]]\noperation = 'flip'\n");
  CHECK(succeed("complete run job.toml --set smooth.lev") == "smooth.levels\n");
  CHECK(succeed("complete run job.toml --set flip.liquid.0.sphere.r") ==
        "flip.liquid.0.sphere.radius\n");
  CHECK(succeed("complete run job.toml --set smooth.wavelet = sym2") == "sym2\nsym20\n");
  CHECK(succeed("complete dwt -w rbio6") == "rbio6.8\n");
  CHECK(succeed("complete ppo -e ca") == "cartpole\n");
  CHECK(succeed("complete ppo --plugin " + paths::test_plugins + "/libbackend_docking.so -e d") ==
        "docking\n");
}

TEST_CASE_FIXTURE(RunsFixture, "each operation gets a manual page, a stranger's too") {
  succeed("list --man pages" + plugin);
  CHECK(text("pages/weft.1") == Containing{"\\-\\-time\\-limit SECONDS"});
  CHECK(text("pages/weft-settle.1") == Containing{"\\-\\-checkpoint\\-seconds"});
  CHECK(text("pages/weft-flip.1") == Containing{"liquid.sphere.radius = X"});
}
