// `weft check` finds what it is there to find.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string buggy = paths::test_plugins + "/libbackend_buggy.so";

}  // namespace

TEST_SUITE_BEGIN("check");

TEST_CASE_FIXTURE(CommandFixture,
                  "a sound plugin passes, and what it does not offer is counted apart") {
  const std::string out = succeed("check", {paths::test_plugins + "/libbackend_kit.so"});
  CHECK(out == Containing{"\n30 passed, 0 failed, "});
  CHECK(out == Containing{"unsupported  poisson: "});
}

TEST_CASE_FIXTURE(CommandFixture, "each planted bug fails its case, and the rest go on") {
  const auto failure = [&](const std::string& only, const std::string& limit = "60") {
    const Outcome outcome = call("check", {buggy, "--only", only, "--time-limit", limit});
    CHECK(outcome.status == 1);
    return outcome.out;
  };
  CHECK(failure("overreads") == Containing{"FAILED       overreads: awkward shapes"});
  CHECK(failure("scribbles") == Containing{"FAILED       scribbles: awkward shapes"});
  CHECK(failure("remembers: awk") == Containing{"depends on an earlier run"});
  CHECK(failure("remembers: desc") == Containing{"'level' has no help"});
  CHECK(failure("hangs: awk", "3") == Containing{"did not end within 3 s"});
  CHECK(failure("aborts") == Containing{"it crashed: Aborted\npassed "});
  CHECK(failure("assumes: awk") == Containing{"depends on its input's strides"});
  CHECK(failure("forgets: awk") == Containing{"it did not set 'parts'"});
  CHECK(failure("repeats: awk") == Containing{"has no name of its own"});
#ifdef __SANITIZE_ADDRESS__
  CHECK(failure("overruns: awk") == Containing{"use-after-poison"});
  CHECK(failure("underruns: awk") == Containing{"use-after-poison"});
#else
  CHECK(failure("overruns: awk") == Containing{"just after a buffer of 10 bytes"});
  CHECK(failure("underruns: awk") == Containing{"just before a buffer of 10 bytes"});
#endif
}

TEST_CASE_FIXTURE(CommandFixture,
                  "outputs are checked in each form, and inputs in one that can be generated") {
  const std::string out = succeed("check", {paths::test_plugins + "/libbackend_arrays.so"});
  CHECK(out == Containing{"passed       split: awkward shapes"});
  CHECK(out == Containing{"passed       join: awkward shapes"});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "a plugin of operations is checked alone, on the backend that is named") {
  const std::string out = succeed("check diagnostics -b serial");
  CHECK(out == Containing{"liboperations_diagnostics_cpu.so on serial\npassed "});
  CHECK(out == Containing{"\n2 passed, 0 failed, 0 unsupported"});
  CHECK(succeed("check wavelets --only descriptors") == Containing{"\n16 passed, 0 failed, 0 uns"});

  CHECK(refusal("check serial -b omp") == Containing{"leave out -b"});
  CHECK(refusal("check abacus -b omp") == Containing{"no plugin 'abacus'"});
  CHECK(refusal("check abacus") == Containing{"no backend 'abacus'"});
  CHECK(refusal("check wavelets -b abacus") == Containing{"no backend 'abacus'"});
  CHECK(refusal("check wavelets -b kit --plugin " + kit_plugin) == Containing{"does not offer"});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "a library is checked on its own family, or its sibling on another") {
  const std::string stem = "liboperations_diagnostics_";
  std::filesystem::copy(paths::plugins + "/" + stem + "cpu.so", folder.path());
  std::filesystem::copy(paths::emulated + "/" + stem + "emulated.so", folder.path());
  const Words backend{"--plugin", paths::emulated + "/libbackend_emulated.so", "--only", "edges"};

  // The emulated backend has the higher rank, but is of another family.
  const std::string best = registry().find("omp") != nullptr ? "omp" : "serial";
  CHECK(succeed("check " + stem + "cpu.so", backend) ==
        Containing{"Checking " + stem + "cpu.so on " + best});
  CHECK(succeed("check " + stem + "cpu.so -b emulated", backend) ==
        Containing{(folder / stem).string() + "emulated.so on emulated"});
  CHECK(refusal("check " + stem + "emulated.so", 1) == Containing{"none of the family emulated"});
}

TEST_CASE_FIXTURE(CommandFixture, "serial is not compared with itself") {
  const std::string out = succeed("check serial --only serial --only", {"closed forms"});
  CHECK(out == Containing{"agrees with serial (it would compare serial with itself)"});
  CHECK(out == Containing{"\n1 passed, 0 failed, "});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "cases that share a launch are run again alone if one of them fails") {
  const Outcome outcome = call("check --only aborts --launcher env", {buggy});
  std::string expected = call("check --only aborts", {buggy}).out;
  const std::size_t last_line = expected.rfind('\n', expected.size() - 2) + 1;
  expected.insert(last_line,
                  "The launcher's processes did not join as ranks; for that, add -b mpi\n");
  CHECK(outcome.out == expected);
  CHECK(outcome.out == Containing{"it crashed: Aborted\npassed "});
}

TEST_CASE_FIXTURE(CommandFixture, "nothing to check is a failure") {
  CHECK(refusal("check serial --only no-such-case", 1) == Containing{"nothing to check"});
  CHECK(refusal("check ./s.png", 1) == Containing{"cannot be loaded"});
  CHECK(call("check", {paths::test_plugins + "/libbackend_no_device.so"}).err ==
        Containing{"no abacus"});
  CHECK(refusal("check") == Containing{"name one backend"});
}

TEST_CASE_FIXTURE(CommandFixture, "a case that only exits with 0 has not passed") {
  const Outcome outcome = call("check serial --launcher true");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == Containing{"before the case had ended\n"});
  CHECK(outcome.out == Containing{"\n0 passed"});
  // A case whose operation's name is misspelt would never run.
  CHECK(outcome.out.find("not offered") == std::string::npos);
}

TEST_CASE_FIXTURE(CommandFixture, "a device or a block size that cannot be had is one error") {
  CHECK(refusal("check serial --device 3") == Containing{"has no device 3"});
  CHECK(refusal("check emulated -z 2000 --plugin " + paths::emulated) ==
        Containing{"more than the 1024 threads"});
}
