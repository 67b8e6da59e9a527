// [[step]] tables, and batches of files.
#include <nlohmann/json.hpp>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string denoise_step =
    "[[step]]\nname = 'clean'\noperation = 'denoise'\ninput = 's.png'\n";
const std::string blend_step =
    "[[step]]\noperation = 'poisson'\nsource = '@clean'\nmask = 'm.png'\ntarget = 't.png'\noutput "
    "= 'o.png'\n";

struct PipelineFolder : CommandFixture {
  [[nodiscard]] std::string refusal_of(const std::string& config,
                                       const std::string& flags = "") const {
    write_text(folder / "job.toml", config);
    return refusal("run job.toml " + flags);
  }

  [[nodiscard]] nlohmann::json runs() const {
    return nlohmann::json::parse(read_text(folder / "r.json"))["runs"];
  }
};

}  // namespace

TEST_SUITE_BEGIN("pipelines");

TEST_CASE_FIXTURE(PipelineFolder,
                  "steps give what the same commands give through files, each on its own backend") {
  write_text(folder / "job.toml", "backend = 'omp'\nreport = 'r.json'\n" + denoise_step +
                                      "backend = 'serial'\n" + blend_step);
  CHECK(succeed("run job.toml --set clean.levels=1") == Containing{"wrote o.png"});
  succeed("denoise -i s.png -o c.png --levels 1");
  succeed("poisson -s c.png -m m.png -t t.png -o expected.png");
  CHECK(load(folder / "o.png") == load(folder / "expected.png"));
  CHECK(runs()[0]["backend"] == "serial");
  CHECK(runs()[1]["backend"] == "omp");
  CHECK(runs()[1]["step"] == "poisson");
  succeed("run job.toml -b serial");
  CHECK(runs()[1]["backend"] == "serial");
}

TEST_CASE_FIXTURE(PipelineFolder,
                  "a link takes the form that suits, and an output can also be a file") {
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'poisson'\nsource = 's.png'\nmask = 'm.png'\ntarget = "
             "'t.png'\noutput = 'first.png'\n"
             "[[step]]\noperation = 'dwt'\ninput = '@poisson.output'\noutput = 'pyramid.png'\n"
             "[[step]]\noperation = 'idwt'\ninput = '@dwt'\noutput = 'last.png'\n");
  succeed("run job.toml");
  CHECK(load(folder / "last.png") == load(folder / "first.png"));
  CHECK(std::filesystem::exists(folder / "pyramid.png"));
}

TEST_CASE_FIXTURE(PipelineFolder, "a mistake in any step is found before the first runs") {
  const std::string first = denoise_step + "output = 'c.png'\n";
  CHECK(refusal_of(first + blend_step + "gradiant = 'max'") ==
        Containing{"step 'poisson': job.toml:12: the key 'gradiant'"});
  CHECK(refusal_of(first + blend_step, "--set poisson.output=o.xyz") == Containing{"o.xyz"});
  CHECK(refusal_of(blend_step + denoise_step) == Containing{"'@clean' names no earlier step"});
  CHECK(refusal_of(first + blend_step, "--set poisson.source=@clean.input") ==
        Containing{"names no output"});
  CHECK(refusal_of(first + "[[step]]\noperation = 'play'\npolicy = '@clean'") ==
        Containing{"does not suit"});
  CHECK(refusal_of(denoise_step) == Containing{"goes nowhere"});
  CHECK(refusal_of(first + first) == Containing{"needs a 'name' that no other has"});
  CHECK(refusal_of(first, "--set claen.levels=1") == Containing{"did you mean 'clean'"});
  CHECK(refusal_of("levels = 1\n" + first) == Containing{"job.toml:1: the key 'levels'"});
  CHECK(refusal_of(first + "report = 'r.json'") == Containing{"for the whole run"});
  CHECK(refusal_of("operation = 'dwt'\n" + first) == Containing{"'operation' in each"});
  CHECK(refusal_of(first, "--levels 1") == Containing{"--set STEP.KEY=VALUE"});
  CHECK(refusal_of(first, "--set levels=1") == Containing{"--set STEP.KEY=VALUE"});
  CHECK(refusal_of(first + blend_step, "--set poisson.output=./c.png") ==
        Containing{"two purposes"});
  CHECK(refusal_of(first + blend_step, "--set poisson.mask=none.png") ==
        Containing{"no earlier step writes it"});
  CHECK(refusal_of("step = 1") == Containing{"[[step]] tables"});
}

TEST_CASE_FIXTURE(PipelineFolder,
                  "bad input after a step has written its file is a failure, and no refusal") {
  write_text(folder / "m.png", "no picture");
  CHECK(refusal_of(denoise_step + blend_step) == Containing{"cannot read 'm.png'"});
  CHECK(call("run job.toml --set clean.output=c.png").status == 1);
}

TEST_CASE_FIXTURE(PipelineFolder, "a batch reports a bad file, and does the rest") {
  write_text(folder / "bad.png", "no picture");
  const Outcome outcome = call("denoise -i *.png -o clean/{name}-1.png --report r.json");
  CHECK(outcome.status == 2);
  CHECK(outcome.err == Containing{"cannot read 'bad.png'"});
  CHECK(outcome.out == Containing{"3 of 4 files done, and 1 failed"});
  CHECK(runs()[0].contains("error"));
  CHECK(runs()[3]["input"] == "t.png");
  for (const std::string name : {"m", "s", "t"}) {
    succeed("denoise -o alone.png -i " + name + ".png");
    CHECK(load(folder / ("clean/" + name + "-1.png")) == load(folder / "alone.png"));
  }
}

TEST_CASE_FIXTURE(PipelineFolder,
                  "a batch goes through steps, with a mask for each file, in any folder") {
  std::filesystem::create_directory(folder / "a [1]");
  for (const std::string name : {"x", "y"}) {
    std::filesystem::copy(folder / "s.png", folder / ("a [1]/" + name + ".png"));
    std::filesystem::copy(folder / "m.png", folder / ("a [1]/" + name + "-mask.png"));
  }
  write_text(folder / "a [1]/job.toml",
             "[[step]]\noperation = 'denoise'\ninput = '?.png'\n[[step]]\noperation = "
             "'poisson'\nsource = '@denoise'\n"
             "mask = '{name}-mask.png'\ntarget = '../t.png'\noutput = 'out/{name}.png'\n");
  CHECK(succeed("run", {"a [1]/job.toml"}) == Containing{"2 of 2 files done\n"});
  CHECK(load(folder / "a [1]/out/x.png") == load(folder / "a [1]/out/y.png"));
}

TEST_CASE_FIXTURE(PipelineFolder, "each file of a batch gets its own warnings and metrics") {
  std::filesystem::copy(folder / "s.png", folder / "s2.png");
  const Outcome outcome =
      call("poisson -s s*.png -m m.png -t t.png -o o/{name}.png --method equ -n 1");
  for (const std::string name : {"s.png", "s2.png"}) {
    CHECK(outcome.err == Containing{"warning: '" + name + "': "});
    CHECK(outcome.out == Containing{name + ": poisson on"});
  }
  CHECK(refusal("denoise -i s*.png -o {name}2.png") ==
        Containing{"'s2.png' is named for two purposes"});
  succeed("denoise -i s*.png -o {name}.png");
}

TEST_CASE_FIXTURE(PipelineFolder, "a pattern without {name}, or the reverse, is refused") {
  CHECK(refusal("denoise -i *.png -o o.png") == Containing{"put {name} in that path"});
  CHECK(refusal("ppo -e cartpole -o {name}") == Containing{"no input is a pattern"});
  CHECK(refusal("denoise -i *.jpg -o {name}.tif") == Containing{"no file is named like '*.jpg'"});
  CHECK(refusal("denoise -i *.png -o {name}.xyz") == Containing{"its extension"});
  CHECK(refusal("poisson -s *.png -t *.png -o {name}.tif") == Containing{"a batch has one"});
  std::filesystem::copy(folder / "s.png", folder / "s.jpg");
  CHECK(refusal("denoise -i s.* -o {name}.tif") == Containing{"would have the same output"});
  std::filesystem::copy(folder / "s.png", folder / "s[1].png");
  succeed("denoise -i s[1].png -o o.png");
}
