// --resume on a batch or a pipeline does only what is missing or has changed.
#include <csignal>

#include "support/runs_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("resuming");

TEST_CASE_FIXTURE(RunsFixture, "a batch is done again only where something has changed") {
  const std::string batch = "denoise -i in/*.png -o out/{name}.png --resume";
  succeed("denoise -i in/*.png -o out/{name}.png");
  CHECK(succeed(batch) == "4 of 4 files done (4 up to date)\n");

  // A copy has other times, and the same content.
  const auto time = std::filesystem::last_write_time(folder / "in/b.png");
  for (const char* name : {"in/a.png", "out/b.png"}) write_text(folder / name, text(name));
  CHECK(written_by(batch + " -c 1") == "");

  add_picture("in/b.png");
  std::filesystem::last_write_time(folder / "in/b.png", time);
  std::filesystem::remove(folder / "out/c.png");
  write_text(folder / "out/d.png", "cut short");
  add_picture("in/e.png");
  CHECK(written_by(batch) == "out/b.png out/c.png out/d.png out/e.png");
  CHECK(written_by(batch + " --sigma 3") == "out/a.png out/b.png out/c.png out/d.png out/e.png");

  write_text(folder / "out/.weft-done/a.png", text("out/.weft-done/a.png").substr(0, 200));
  succeed("denoise -i in/c.png -o out/c.png --sigma 50");
  CHECK(written_by(batch + " --sigma 3 --report r.json") == "out/a.png out/c.png");
  CHECK(json("r.json")["runs"][1]["status"] == "up to date");
  CHECK(json("r.json")["runs"][1]["metrics"]["sigma"] == 3);
}

TEST_CASE_FIXTURE(RunsFixture, "a resumed batch does not take its own outputs for new inputs") {
  succeed("denoise -i in/[ab].png -o in/{name}.png --sigma 40");
  CHECK(written_by("denoise -i in/*.png -o in/{name}.png --sigma 40 --resume") ==
        "in/c.png in/d.png");

  CHECK(written_by("denoise -i in/*.png -o in/{name}-clean.png --shard 1/2") ==
        "in/a-clean.png in/c-clean.png");
  CHECK(written_by("denoise -i in/*.png -o in/{name}-clean.png --resume") ==
        "in/b-clean.png in/d-clean.png");
}

TEST_CASE_FIXTURE(RunsFixture, "a pipeline is done again from the step that has changed") {
  write_text(folder / "job.toml", R"(
    [[step]]
    name = "first"
    operation = "denoise"
    input = "in/a.png"
    output = "first.png"
    [[step]]
    operation = "dwt"
    input = "@first"
    [[step]]
    operation = "idwt"
    input = "@dwt"
    output = "back.png"
    [[step]]
    operation = "grow"
    input = "back.png"
    output = "out")");
  const std::string job = "run job.toml --resume" + plugin;
  CHECK(written_by(job) == "first.png back.png out");
  CHECK(succeed(job) == Containing{"dwt is up to date"});
  const std::string back = text("back.png");

  // The first step runs again for its data, and the last one finds that its input is the same.
  std::filesystem::remove(folder / "back.png");
  CHECK(written_by(job) == "back.png");
  CHECK(text("back.png") == back);
  CHECK(written_by(job + " --set dwt.levels=1") == "back.png");

  CHECK(written_by(job + " --set dwt.levels=1 --set grow.steps=6") == "out");
  CHECK(!has("out/earlier-1"));
  CHECK(call(job + " --set dwt.levels=1 --set grow.steps=2").err ==
        Containing{"'out' starts again, since --steps differs"});
  CHECK(has("out/earlier-1/value_0006.npy"));
  CHECK(!has("out/value_0003.npy"));
  CHECK(written_by(job + " --set first.sigma=1") == "first.png back.png out");
  CHECK(has("out/earlier-2"));
}

TEST_CASE_FIXTURE(RunsFixture,
                  "a batch or a sweep that is killed and resumed gives the same files") {
  for (int i = 0; i < 12; ++i) add_picture(concat("in/more/", i, ".png"));
  write_text(folder / "batch.toml", "operation = 'denoise'\ninput = 'in/**/*.png'\n");
  write_text(folder / "sweep.toml",
             "operation = 'denoise'\ninput = 'in/a.png'\njobs = 2\n[sweep]\nsigma = [1, 2, "
             "3]\nlevels = [1, 2]\n");
  write_text(
      folder / "bakes.toml",
      "operation = 'grow'\ninput = 'in/a.png'\ncheckpoint-every = 2\n[sweep]\nseed = [1, 2, 3]\n");
  std::minstd_rand moments(5);  // NOLINT(cert-*): it is meant to repeat.
  for (const std::string name : {"batch", "sweep", "bakes"}) {
    const auto line = [&](const std::string& output) {
      return concat("run ", name, ".toml", plugin, " -o ", output,
                    name == "batch" ? "/{dir}/{name}.png" : "");
    };
    const auto start = std::chrono::steady_clock::now();
    succeed(line(name + "-whole"));
    const auto duration = std::chrono::steady_clock::now() - start;
    for (int attempt = 0; attempt < (is_sanitized ? 2 : 10); ++attempt) {
      const std::string output = concat(name, '-', attempt);
      CAPTURE(output);
      for (const char* flag : {"", " --resume"}) {
        const Process process(command(line(output) + flag), folder.path());
        std::this_thread::sleep_for(duration * static_cast<int>(moments() % 100) / 100);
        process.signal(SIGKILL);
        std::ignore = process.wait();
      }
      CHECK(call(line(output) + " --resume").status == 0);
      auto files = tree(output);
      for (const auto& [path, content] : tree(name + "-whole")) {
        CAPTURE(path);
        CHECK((files.contains(path) && files[path] == content));
        files.erase(path);
      }
      for (const auto& [path, content] : files) FAIL_CHECK("left over: ", path);
    }
  }
}
