// A result can be traced to its options and inputs, and repeated.
#include <csignal>

#include "support/runs_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct RecordsFixture : RunsFixture {
  [[nodiscard]] std::string sha256sum(const std::string& name) const {
    return Process({"sha256sum", name}, folder.path()).wait().out.substr(0, 64);
  }
};

}  // namespace

TEST_SUITE_BEGIN("records");

TEST_CASE_FIXTURE(RecordsFixture, "a report has the version, the resolved options and the inputs") {
  succeed(usual + "-o o.png --at 0,0 --report r.json");
  const nlohmann::json report = json("r.json");
  CHECK("weft " + report["version"].get<std::string>() + '\n' == succeed("--version"));
  CHECK(report["status"] == "done");
  CHECK(report["options"]["at"] == nlohmann::json{0, 0});
  CHECK(report["options"]["method"] == "multigrid");
  REQUIRE(report["inputs"].size() == 3);
  for (const nlohmann::json& input : report["inputs"]) {
    CHECK(input["path"] == report["options"][input["option"]]);
    CHECK(input["size"] == text(input["path"]).size());
    CHECK(input["sha256"] == sha256sum(input["path"]));
  }

  succeed("poisson -s s.png -t in/*.png -o out/{name}.png --luma --report r.json");
  const nlohmann::json batch = json("r.json");
  CHECK(batch["options"]["target"] == "in/*.png");
  CHECK(batch["inputs"].size() == 5);
  CHECK(batch["runs"][2]["options"]["output"] == "out/c.png");
  CHECK(batch["runs"][2]["inputs"][1]["sha256"] == sha256sum("in/c.png"));
}

TEST_CASE_FIXTURE(RecordsFixture, "with --report -, stdout has only the report") {
  const Outcome outcome = call("denoise -i in/*.png -o out/{name}.png --report -");
  CHECK(nlohmann::json::parse(outcome.out)["runs"].size() == 4);
  CHECK(outcome.err == Containing{"4 of 4 files done"});
  CHECK(!has("-"));
  const Outcome refused = call("denoise -i none.png -o o.png --report -");
  CHECK(refused.status == 2);
  CHECK(nlohmann::json::parse(refused.out)["error"].get<std::string>() == Containing{"none.png"});
}

TEST_CASE_FIXTURE(RecordsFixture, "a run that fails or is stopped reports how far it came") {
  CHECK(call(grow + " -o out --steps 10 --fail-at 6 --report r.json").status == 1);
  nlohmann::json report = json("r.json");
  CHECK(report["status"] == "failed");
  CHECK(report["error"] == "it has blown up");
  CHECK(report["frame"] == 5);
  CHECK(report["fraction"] == 0.5);
  CHECK(report["metrics"]["work"] == 18);
  CHECK(report["inputs"][0]["sha256"] == sha256sum("in/a.png"));

  CHECK(signal_after("long/value_0002.npy", SIGINT,
                     grow + " -o long --steps 100000 --pause 5 --report r.json")
            .status == 130);
  report = json("r.json");
  CHECK(report["status"] == "interrupted");
  CHECK(report["frame"] >= 2);
  CHECK(report["fraction"] < 1);

  const std::string no_device = paths::test_plugins + "/libbackend_no_device.so";
  CHECK(call("denoise -i s.png -o o.png -b abacus --report r.json --plugin " + no_device).status ==
        1);
  CHECK(json("r.json")["error"].get<std::string>() == Containing{"no abacus was found"});
  CHECK(refusal("denoise -i none.png -o o.png --report r.json") == Containing{"none.png"});
}

TEST_CASE_FIXTURE(RecordsFixture,
                  "a folder's run.toml repeats the run, wherever the project is moved") {
  write_text(folder / "project/job.toml",
             "operation = 'grow'\ninput = 'data/$$a b.png'\noutput = 'runs/one'\nrate = 0.1\n");
  add_picture("project/data/$a b.png");
  succeed("run project/job.toml --seed 7" + plugin, {});
  const std::string record = text("project/runs/one/run.toml");
  CHECK(record == Containing{sha256sum("project/data/$a b.png")});
  CHECK(record == Containing{"\nrate = 0.1\n"});
  CHECK(record.find(folder.path()) == std::string::npos);

  std::filesystem::rename(folder / "project", folder / "moved");
  succeed("run moved/runs/one/run.toml -o moved/runs/again");
  CHECK(tree("moved/runs/again").at("value_0004.npy") ==
        tree("moved/runs/one").at("value_0004.npy"));
  CHECK(text("moved/runs/again/run.toml") == record);

  // In its own folder it moves itself aside, and still finds its input from there.
  CHECK(call("run moved/runs/one/run.toml").status == 0);
  succeed("run moved/runs/one/earlier-1/run.toml -o moved/runs/third");
  CHECK(text("moved/runs/third/run.toml") == record);

  add_picture("moved/data/$a b.png");
  const Outcome outcome = call("run moved/runs/one/run.toml -o fourth");
  CHECK(outcome.status == 0);
  CHECK(outcome.err == Containing{"the input 'moved/data/$a b.png' has changed"});
}

TEST_CASE_FIXTURE(RecordsFixture, "a stored record and the records of its outputs still open") {
  std::filesystem::copy(data_folder / "records", folder / "stored",
                        std::filesystem::copy_options::recursive);
  CHECK(succeed("run stored/out/run.toml --resume") ==
        Containing{"2 of 2 combinations done (2 up to date)"});
  succeed("run stored/out/run.toml -o again");
  CHECK(text("again/levels=2/output.npy") == text("stored/out/levels=2/output.npy"));

  std::string later = text("stored/out/run.toml");
  write_text(folder / "later.toml",
             later.replace(later.find("format-version = 1"), 18, "format-version = 2"));
  CHECK(refusal("run later.toml") == Containing{"a later Weft"});
}

TEST_CASE_FIXTURE(RecordsFixture, "a config of the user's that is called run.toml is left alone") {
  const std::string config = "operation = 'grow'\ninput = '../in/a.png'\noutput = '.'\n";
  write_text(folder / "out/run.toml", config);
  succeed("run out/run.toml" + plugin);
  succeed("run out/run.toml --overwrite" + plugin);
  CHECK(text("out/run.toml") == config);
  succeed("run out/weft-run.toml -o again");
  CHECK(text("again/value_0004.npy") == text("out/value_0004.npy"));
}

TEST_CASE_FIXTURE(RecordsFixture, "the record of a step's folder has the steps that feed it") {
  write_text(folder / "job.toml", R"(
    [[step]]
    operation = "denoise"
    input = "in/a.png"
    output = "clean.png"
    sigma = 90
    [[step]]
    operation = "grow"
    input = "@denoise"
    output = "out")");
  succeed("run job.toml" + plugin);
  std::filesystem::remove(folder / "clean.png");
  succeed("run out/run.toml -o again");
  CHECK(text("again/value_0004.npy") == text("out/value_0004.npy"));
  CHECK(!has("clean.png"));
}

TEST_CASE_FIXTURE(RecordsFixture, "the host refuses a checkpoint of other inputs or options") {
  for (const std::string& run : {grow + " -o out", settle + " -o o.npy"}) {
    CAPTURE(run);
    succeed(run);
    CHECK(refusal(run + " --resume --rate 0.25") == Containing{"--rate was 0.5 and is now 0.25"});
    CHECK(refusal(run + " --resume --dry-run --seed 1") == Containing{"--seed was 0 and is now 1"});
    CHECK(refusal(run + " --resume -i in/b.png") ==
          Containing{"the input for 'input' has other content"});
    std::filesystem::copy_file(folder / "in/a.png", folder / "same.png",
                               std::filesystem::copy_options::skip_existing);
    succeed(run + " --resume --steps 6 -i same.png");
  }
  CHECK(text("out/run.toml") == Containing{"[[changes]]\nafter-frame = 4"});
  CHECK(call("run out/run.toml -o again").err == Containing{"the recorded run was resumed"});
  CHECK(text("again/value_0006.npy") == text("out/value_0006.npy"));
}

TEST_CASE_FIXTURE(RecordsFixture, "a solver with a checkpoint and no folder is resumed") {
  succeed(settle + " -o whole.npy --steps 400");
  CHECK(!has("whole.npy.checkpoint.safetensors"));

  const std::string checkpoint = "o.npy.checkpoint.safetensors";
  const Outcome stopped = signal_after(
      checkpoint, SIGTERM, settle + " -o o.npy --steps 400 --pause 100 --checkpoint-seconds 0");
  CHECK(stopped.status == 143);
  CHECK(stopped.err == Containing{"--resume goes on from it"});
  CHECK(!has("o.npy"));
  succeed(settle + " -o o.npy --steps 400 --resume --report r.json");
  CHECK(text("o.npy") == text("whole.npy"));
  CHECK(json("r.json")["metrics"]["taken"] < 401);
  CHECK(!has(checkpoint));
  CHECK(succeed(settle + " -o o.npy --steps 400 --resume") == "settle is up to date\n");
}

TEST_CASE_FIXTURE(RecordsFixture,
                  "a folder that was resumed from its own options keeps relative paths") {
  succeed(grow + " -o first");
  succeed("run first/run.toml -o second");
  std::filesystem::remove_all(folder / "first");
  succeed("grow -o second --resume --steps 6" + plugin);
  CHECK(text("second/run.toml") == Containing{"input = \"../in/a.png\""});
  CHECK(text("second/checkpoint.safetensors").find(folder.path()) == std::string::npos);

  const std::string frame = text("second/value_0003.npy");
  std::filesystem::remove(folder / "second/value_0003.npy");
  CHECK(call("grow -o second --resume" + plugin).out == Containing{"wrote 1 missing file"});
  CHECK(text("second/value_0003.npy") == frame);
}

TEST_CASE_FIXTURE(RecordsFixture,
                  "the records have what an operation has chosen, and a batch's options") {
  succeed("ppo -e cartpole -o run --total-steps 1 --environments 2 --report r.json");
  CHECK(json("r.json")["options"]["learning-rate"] == 0.003);
  CHECK(text("run/run.toml") ==
        Containing{"[chosen]\nnetwork = \"mlp\"\nhidden = [64, 64]\nrollout-steps = 32\n"});
  succeed("denoise -i in/*.png -o out/{name}.png --sigma 7");
  for (const std::string& part :
       Words{R"("input":"in/b.png")", R"("sigma":7.0)", sha256sum("in/b.png")})
    CHECK(text("out/.weft-done/b.png") == Containing{part});
}

TEST_CASE_FIXTURE(RecordsFixture,
                  "the buffer of a glTF file counts as an input" * doctest::test_suite("meshes")) {
  const auto write_triangle = [&](float side) {
    const std::array<float, 9> corners{0, 0.3F, 0, side, 0.3F, 0, 0, 0.3F, side};
    write_text(folder / "the buffer.bin",
               {reinterpret_cast<const char*>(corners.data()), sizeof corners});
  };
  write_triangle(0.5F);
  write_text(folder / "m.gltf",
             R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "the%20buffer.bin", "byteLength": 36}]})");
  const std::string sweep =
      "flip --resolution 8,8,8 --frames 1 --write particles -o out --set sweep.seed=[1] --resume "
      "--liquid {box={min=[0,0.5,0],max=[1,0.8,1]}} --obstacle {mesh={file='m.gltf'}}";
  succeed(sweep);
  CHECK(text("out/seed=1/run.toml") == Containing{sha256sum("the buffer.bin")});
  write_triangle(0.6F);
  CHECK(call(sweep).err ==
        Containing{"starts again, since the input for 'obstacle' has other content"});
}
