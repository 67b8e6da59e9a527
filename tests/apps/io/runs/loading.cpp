// Which plugins a run loads, and what it says about those that it cannot use.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("pipelines");

TEST_CASE_FIXTURE(CommandFixture,
                  "a bake loads no other tool, unless its folder has unexplained files") {
  write_text(folder / "scene.toml",
             "operation = 'flip'\nresolution = [8, 8, 8]\noutput = 'out'\nwrite = ['mesh']\n"
             "liquid = [{ sphere = { center = [0.5, 0.5, 0.5], radius = 0.3 } }]\n");
  const auto loads_another_tool = [&](const std::string& flags) {
    const Outcome outcome = call("run scene.toml -b serial " + flags, {}, {"LD_DEBUG=files"});
    CAPTURE(flags);
    CHECK(outcome.status == 0);
    CHECK(outcome.err.find("liboperations_flip") != std::string::npos);
    return outcome.err.find("liboperations_poisson") != std::string::npos;
  };
  CHECK_FALSE(loads_another_tool("--frames 1 --report out/report.json"));
  CHECK_FALSE(loads_another_tool("--frames 1"));
  CHECK_FALSE(loads_another_tool("--frames 2 --resume"));
  CHECK_FALSE(loads_another_tool("--frames 1 --overwrite"));
  write_text(folder / "out/smoke_0001.ply", "ply");
  CHECK(loads_another_tool("--frames 1"));
}

TEST_CASE_FIXTURE(CommandFixture, "a plugin of another ABI in a named folder is told to rebuild") {
  std::filesystem::create_directory(folder / "old");
  std::filesystem::copy(paths::test_plugins + "/libbackend_other_abi.so", folder / "old");
  for (const std::string plugins : {"old", "old/"}) {
    const Outcome outcome = call(usual + "-o o.png --plugin " + plugins);
    CHECK(outcome.status == 0);
    CHECK(outcome.err == Containing{"'old/libbackend_other_abi.so' is not used"});
    CHECK(outcome.err == Containing{"; rebuild it"});
  }
  CHECK(refusal("mine --plugin old") == Containing{"; rebuild it"});
}
