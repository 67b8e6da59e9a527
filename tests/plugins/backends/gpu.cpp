// The GPU backend's own behaviour, on the emulator. `weft check` covers its results.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string emulated = paths::emulated;

Blended run_emulated(const Blend& blend, const Options& options, int device, int block_size) {
  static const Registry with_emulator({emulated});
  return run(blend, options, {.device = device, .block_size = block_size}, with_emulator);
}

}  // namespace

TEST_SUITE_BEGIN("gpu");

TEST_CASE("the GPU gives the CPU's bits, for any warp and block size") {
  Random random(30);
  const Blend blend = random_blend(random, "left edge", 150, 21, 3, 64);
  for (const Options& options :
       std::vector<Options>{{}, {{"method", "grid"}, {"iterations", 18}}}) {
    const Raster expected = run(blend, options, {.backend = "serial"}).picture;
    for (const auto& [device, block_size] : {std::pair{0, 1}, {0, 100}, {1, 96}, {1, 1024}}) {
      CHECK(run_emulated(blend, options, device, block_size).picture == expected);
    }
  }
}

TEST_CASE_FIXTURE(CommandFixture, "values that the device cannot take are refused") {
  const std::string start = concat(usual, "-o o.png -b emulated --plugin ", emulated, ' ');
  CHECK(refusal(start + "-z 1025") == Containing{"more than the 1024 threads"});
  CHECK(refusal(start + "--device 2") == Containing{"has no device 2"});
  CHECK(refusal(start + "--method grid --grid-x 200 --grid-y 200") ==
        Containing{"KB of shared memory"});
  succeed(start + "--device 1 -z 64 --report r.json");
  CHECK(read_text(folder / "r.json") == Containing{"transfer_seconds"});
  CHECK(load(folder / "o.png") == run(blend).picture);
}

TEST_CASE_FIXTURE(CommandFixture,
                  "doctor describes each device, and the emulator is not on offer") {
  CHECK(succeed("doctor --plugin", {emulated}) ==
        Containing{
            "device 1: an emulator with warps of 64, 1 multiprocessors, 4096 MiB, capability 7.5"});
  CHECK(succeed("doctor").find("emulated") == std::string::npos);
}

TEST_CASE_FIXTURE(CommandFixture, "of mixed GPUs, those that the build has code for are used") {
  const auto with = [&](const char* capabilities, const std::string& line) {
    return call(line, {"--plugin", emulated},
                {concat("WEFT_EMULATED_CAPABILITIES=", capabilities)});
  };
  const std::string job = usual + "-o o.png -b emulated";
  CHECK(with("61 100", job).status == 0);
  CHECK(with("61 100", "doctor").out == Containing{"device 0: an emulator with warps of 64"});
  CHECK(with("75 61", "doctor").out == Containing{"not used: an emulator with warps of 64"});
  CHECK(with("75 61", job + " --device 1").err == Containing{"has no device 1"});
  // Newer than the machine code, and older than the PTX.
  CHECK(with("86 86", job).err == Containing{"has capability 8.6, and this build is for sm_75"});
}
