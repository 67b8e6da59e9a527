// The `weft` command: flags, configs, reports, plugins and interrupts.
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "common/flags.hpp"
#include "runs/options/settings.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

TEST_SUITE_BEGIN("weft");

TEST_CASE_FIXTURE(CommandFixture,
                  "flags reach the operation, and the report has the promised keys") {
  blend.from = {-1, 0};
  blend.at = {-5, -4};
  blend.gradient = "max";
  succeed(usual + "--from -1,0 --at=-5,-4 -gmax -b openmp -c 3 --repeat 3 --report r.json -o",
          {"new földer/deep/o.png"});
  CHECK(load(folder / "new földer/deep/o.png") == run(blend).picture);

  const auto report = nlohmann::json::parse(read_text(folder / "r.json"));
  CHECK(report.size() == 13);
  CHECK(report["converged"] == true);
  CHECK(report["operation"] == "poisson");
  CHECK(report["backend"] == "omp");
  CHECK(report["threads"] == 3);
  CHECK(report["ranks"] == 1);
  CHECK(report["seconds"] > 0);
  CHECK(report["metrics"]["unknowns"] == run(blend).progress.metric("unknowns"));
}

TEST_CASE_FIXTURE(CommandFixture, "bad usage gets one line and status 2") {
  const std::string whole = usual + "-o o.png ";
  CHECK(refusal("") == Containing{"name an operation"});
  CHECK(refusal("poison") == Containing{"did you mean 'poisson'?"});
  CHECK(refusal(usual) == Containing{"--output is required"});
  CHECK(refusal(whole + "--gradiant max") == Containing{"did you mean '--gradient'?"});
  CHECK(refusal(whole + "--grad max") == Containing{"there is no flag --grad"});
  CHECK(refusal(whole + "-g mix") == Containing{"--gradient must be one of src, avg, max"});
  CHECK(refusal(whole + "--at 5") == Containing{"--at must be 2 values"});
  CHECK(refusal(whole + "--at 5,99999999999") == Containing{"--at must be at most"});
  CHECK(refusal(whole + "-n -1") == Containing{"--iterations must be at least 0"});
  CHECK(refusal(whole + "-c") == Containing{"--threads"});
  CHECK(refusal(whole + "stray.png") == Containing{"'stray.png' follows no flag"});
  CHECK(refusal(whole + "-b abacus") == Containing{"no backend 'abacus'"});
  CHECK(refusal(whole + "--plugin s.png") == Containing{"cannot be loaded"});
  CHECK(refusal(whole + "--report t.png") == Containing{"two purposes"});
  CHECK(refusal(whole + "--report --repeat=3") == Containing{"--report needs a value"});
  CHECK(refusal(whole + "--report ./o.png") == Containing{"two purposes"});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "a config's paths are relative to it, and the command line wins") {
  write_text(folder / "jobs/a.toml",
             "\xEF\xBB\xBFoperation = 'poisson'\r\nsource = '../s.png'\r\nmask = '../m.png'\r\n"
             "target = '../t.png'\r\noutput = 'o.png'\r\nat = [2.0, 1]\r\nbackend = 'serial'\r\n");
  CHECK(succeed("run jobs/a.toml") == Containing{"poisson on serial"});
  blend.at = {2, 1};
  CHECK(load(folder / "jobs/o.png") == run(blend).picture);

  CHECK(succeed("run -g avg jobs/a.toml --set output=o.png --set at=[0,3] -b omp") ==
        Containing{"poisson on omp"});
  blend.at = {0, 3};
  blend.gradient = "avg";
  CHECK(load(folder / "o.png") == run(blend).picture);
}

TEST_CASE_FIXTURE(CommandFixture, "a mistake in a config is reported with its line") {
  const auto refusal_of = [&](const std::string& text, const std::string& flags = "") {
    write_text(folder / "a.toml", text);
    return refusal("run a.toml " + flags);
  };
  const std::string files = "operation='poisson'\nsource='s.png'\ntarget='t.png'\noutput='o.png'\n";
  CHECK(refusal_of(files + "\ngrid_x = 4") ==
        Containing{"a.toml:6: the key 'grid_x' is unknown; did you mean 'grid-x'?"});
  CHECK(refusal_of(files + "at = [1,\n'x']") == Containing{"a.toml:6: the key 'at[1]' must be"});
  CHECK(refusal_of(files + "gradient = max") == Containing{"a.toml:5: "});
  CHECK(refusal_of(files + R"(mask = "C:\masks\m.png")") == Containing{"single quotes"});
  CHECK(refusal_of(files, "--set methd=equ") == Containing{"did you mean 'method'?"});
  for (const char* flag : {"--set at=[1,2", "--set output=\"o.png", "--set at={x"})
    CHECK(refusal_of(files, flag) == Containing{"starts as TOML, and is none"});
  CHECK(refusal_of(files, "--set method") == Containing{"KEY=VALUE"});
  CHECK(refusal_of("source = 's.png'") == Containing{"a.toml: the key 'operation' is required"});
  CHECK(refusal_of("\noperaton = 'poisson'") ==
        Containing{"a.toml:2: the key 'operaton' is unknown; did you mean 'operation'?"});
  CHECK(refusal_of(files + "n = 3") == Containing{"did you mean 'iterations'?"});
  CHECK(refusal_of(std::string("a\0b", 3)) == Containing{"it is not text"});
  CHECK(refusal("run absent.toml") == Containing{"No such file"});
}

TEST_CASE_FIXTURE(CommandFixture, "a plugin's operation gets flags, help, configs and files") {
  const Words plugin{"--plugin", kit_plugin};
  CHECK(succeed("scale --help", plugin) == Containing{"--gain X"});
  CHECK(succeed("scale --help", plugin) == Containing{"radius = X"});
  CHECK(succeed("--help", plugin) == Containing{"Multiplies a picture"});
  CHECK(call("scale -i s.png -o o.png --gain 0 --chatty --label hi", plugin).err == "weft: hi\n");
  CHECK(load(folder / "o.png") == Raster(40, 30, 3));

  const std::string config =
      concat("operation='scale'\ninput='s.png'\noutput='o.png'\nplugin=['", kit_plugin,
             "']\n[[ball]]\nradius=2\n[[ball]]\ncenter=[0,0,5]\n");
  write_text(folder / "a.toml", config);
  CHECK(refusal("run a.toml") == Containing{"a.toml:7: the key 'ball[1].radius' is required"});
  CHECK(succeed("run a.toml --ball {radius=4}") == Containing{"reach 4"});
  write_text(folder / "a.toml", config + "radius=1\n");
  CHECK(succeed("run a.toml") == Containing{"reach 8"});
}

TEST_CASE("an operation keeps an option whose name the host has too") {
  OperationInfo operation = registry().describe("flip");
  operation.ports.push_back({.name = "table", .help = "", .role = PortRole::optional_input});
  operation.options = {{.name = "overwrite", .help = "", .type = ValueType::integer},
                       {.name = "hdu", .help = "", .type = ValueType::real}};
  const std::vector<OptionInfo> declared = io::all_options(operation);
  io::Settings settings(std::nullopt,
                        cli::overrides_from(cli::parse_flags(
                            words("-o out --overwrite 3 --weft-overwrite --hdu 0.5 --weft-hdu SCI"),
                            cli::flags_for(declared), cli::Parsing::strict)));
  settings.resolve(declared);
  CHECK((settings.value("overwrite") == Value(3)));
  CHECK((settings.value("hdu") == Value(0.5)));
  CHECK((settings.value(io::host_name(operation, "overwrite")) == Value(true)));
  CHECK((settings.value(io::host_name(operation, "hdu")) == Value("SCI")));
}

TEST_CASE_FIXTURE(CommandFixture,
                  "plugins come from WEFT_PLUGIN_PATH, never from the working folder") {
  fs::copy(kit_plugin, folder / "libbackend_kit.so");
  CHECK(call("list", {}, {"WEFT_PLUGIN_PATH=::"}).out.find("kit") == std::string::npos);
  CHECK(call("list", {}, {"WEFT_PLUGIN_PATH=" + folder.path().string()}).out == Containing{"kit"});
}

TEST_CASE_FIXTURE(CommandFixture, "list, doctor, help and version") {
  const auto list = nlohmann::json::parse(succeed("list --json"));
  const auto serial = std::find_if(list["backends"].begin(), list["backends"].end(),
                                   [](const auto& backend) { return backend["name"] == "serial"; });
  REQUIRE((serial != list["backends"].end()));
  CHECK((*serial)["operations"].size() > 1);
  CHECK((*serial)["operations"][0] == "atari");
  CHECK(list["operations"][0]["name"] == "atari");
  CHECK(succeed("--version") == Containing{"weft 1."});
  const std::string help = succeed("help poisson");
  for (const OptionInfo& option : registry().describe("poisson").options) {
    CHECK(help == Containing{"--" + option.name});
  }

  const Words faulty{"--plugin", paths::test_plugins + "/libbackend_no_device.so", "--plugin",
                     paths::test_plugins + "/libbackend_other_abi.so"};
  CHECK(succeed("doctor", faulty) == Containing{"abacus: cannot run: no abacus was found"});
  CHECK(succeed("doctor", faulty) == Containing{"libbackend_other_abi.so: it was built for ABI 1"});
  CHECK(call("poisson -b abacus", {faulty[0], faulty[1]}).status == 1);
  CHECK(call("doctor", {}, {"WEFT_SIMD=baseline"}).out == Containing{"baseline vectors"});
  CHECK(call("doctor", {}, {"WEFT_SIMD=mmx"}).out == Containing{"cannot run: WEFT_SIMD"});
}

TEST_CASE_FIXTURE(CommandFixture, "doctor says whether oneDNN can be loaded") {
  CHECK(succeed("doctor") == Containing{"oneDNN, for ppo and play: found"});
  for (const char* name : {"libdnnl.so.2", "libdnnl.so.3"}) {
    fs::copy(paths::test_plugins + "/libbackend_no_symbol.so", folder / name);
  }
  CHECK(call("doctor", {}, {"LD_LIBRARY_PATH=."}).out ==
        Containing{"oneDNN, for ppo and play: cannot be loaded"});
}

TEST_CASE_FIXTURE(CommandFixture, "a command loads only the codecs of its files") {
  const auto codecs_of = [&](const std::string& line) {
    const std::string loaded = call(line, {}, {"LD_DEBUG=files"}).err;
    std::string names;
    for (const char* name : {"libpng", "libjpeg", "libtiff", "libopencv"}) {
      if (loaded.find(name) != std::string::npos) names += concat(name, " ");
    }
    return names;
  };
  CHECK(codecs_of("list") == "");
  CHECK(codecs_of(usual + "-o o.png") == "libpng ");
  CHECK(codecs_of(usual + "-o o.jpg") == "libpng libjpeg ");
  CHECK(codecs_of(usual + "-o o.bmp") == Containing{"libopencv"});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "the programs can be moved, and deleting a backend only removes it") {
  const fs::path built = paths::build;
  fs::create_directories(folder / "moved/bin");
  fs::copy(built / "bin/weft", folder / "moved/bin");
  fs::copy(built / "lib", folder / "moved/lib", fs::copy_options::recursive);
  fs::remove(folder / "moved/lib/weft/libbackend_omp.so");
  program = folder / "moved/bin/weft";
  CHECK(succeed("list").find(" omp") == std::string::npos);
  CHECK(succeed(usual + "-o o.png -b serial") == Containing{"poisson on serial"});
  CHECK(refusal(usual + "-o o.png -b omp") == Containing{"no backend 'omp'"});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "Ctrl-C ends a run with status 130, and leaves the files as they were") {
  write_text(folder / "o.png", "precious");
  save(Raster(40, 30, 4), folder / "t.png");
  const std::string before = folder.snapshot();
  int signal = 0;
  SUBCASE("SIGINT") { signal = SIGINT; }
  SUBCASE("SIGTERM") { signal = SIGTERM; }
  // The transparent target draws a note, which shows once the sweeps are under way.
  const Process process(
      Words{program} + words(usual + "-o o.png --report new/r.json --method grid -n 2e9"),
      folder.path());
  for (int wait = 0; wait < 6000 && process.err_so_far().empty(); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  process.signal(signal);
  const Outcome outcome = process.wait();
  CHECK(outcome.status == 128 + signal);
  CHECK(outcome.err == Containing{"weft: interrupted\n"});
  CHECK(nlohmann::json::parse(read_text(folder / "new/r.json"))["status"] == "interrupted");
  fs::remove_all(folder / "new");
  CHECK(folder.snapshot() == before);
}

TEST_CASE_FIXTURE(CommandFixture, "a run that fails has status 1") {
  const Outcome outcome = call("clock --fail-at 2 --report r.json --plugin", {kit_plugin});
  CHECK(outcome.status == 1);
  CHECK(nlohmann::json::parse(read_text(folder / "r.json"))["fraction"] == 0.25);
}

TEST_CASE_FIXTURE(CommandFixture, "libraries that throw while they are loaded are turned down") {
  const std::string library = read_text(paths::test_plugins + "/libbackend_throws_on_load.so");
  write_text(folder / "more/a.so", library);
  write_text(folder / "more/b.so", library);
  const Words path{"WEFT_PLUGIN_PATH=more"};
  const std::string diagnosis = call("doctor", {}, path).out;
  CHECK(diagnosis == Containing{"a.so: its static initialiser threw: the licence has run out"});
  CHECK(diagnosis == Containing{"b.so: its static initialiser threw"});
  CHECK(call(usual + "-o o.png", {}, path).status == 0);
  CHECK(refusal("check more/a.so", 1) == Containing{"the licence has run out"});

  // A program that has not allowed a restart goes on, as far as its own message.
  program = paths::build + "/bin/weft-bench-gpu";
  const Outcome outcome = call("abacus --measure machine/card", {}, path);
  CHECK(outcome.status == 77);
  CHECK(outcome.out == Containing{"more/a.so was turned down: its static initialiser threw"});
}
