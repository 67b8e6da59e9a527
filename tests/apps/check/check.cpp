// `weft check` finds what it is there to find.
#include "support/workshop.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string buggy = WEFT_TEST_PLUGIN_DIR "/libbackend_buggy.so";

}  // namespace

TEST_SUITE_BEGIN("check");

TEST_CASE_FIXTURE(Workshop, "a sound plugin passes, and what it does not offer is counted apart") {
  const std::string out = succeed("check", {WEFT_TEST_PLUGIN_DIR "/libbackend_kit.so"});
  CHECK(out == Containing{"\n12 passed, 0 failed, "});
  CHECK(out == Containing{"unsupported  poisson: "});
}

TEST_CASE_FIXTURE(Workshop, "each planted bug fails its case, and the rest go on") {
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

TEST_CASE_FIXTURE(Workshop,
                  "outputs are checked in each form, and inputs in one that can be generated") {
  const std::string out = succeed("check", {WEFT_TEST_PLUGIN_DIR "/libbackend_arrays.so"});
  CHECK(out == Containing{"passed       split: awkward shapes"});
  CHECK(out == Containing{"passed       join: awkward shapes"});
}

TEST_CASE_FIXTURE(Workshop, "nothing to check is a failure") {
  CHECK(refusal("check serial --only no-such-case", 1) == Containing{"nothing to check"});
  CHECK(refusal("check ./s.png", 1) == Containing{"cannot be loaded"});
  CHECK(call("check", {WEFT_TEST_PLUGIN_DIR "/libbackend_no_device.so"}).err ==
        Containing{"no abacus"});
  CHECK(refusal("check") == Containing{"name one backend"});
}

TEST_CASE_FIXTURE(Workshop, "a case that only exits with 0 has not passed") {
  const Outcome outcome = call("check serial --launcher true");
  CHECK(outcome.status == 1);
  CHECK(outcome.out == Containing{"before the case had ended\n0 passed"});
}

TEST_CASE_FIXTURE(Workshop, "a device or a block size that cannot be had is one error") {
  CHECK(refusal("check serial --device 3") == Containing{"has no device 3"});
  CHECK(refusal("check emulated -z 2000 --plugin " WEFT_EMULATED_DIR) ==
        Containing{"more than the 1024 threads"});
}
