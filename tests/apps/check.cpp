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
  CHECK(out == Containing{"\n9 passed, 0 failed, "});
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
}

TEST_CASE_FIXTURE(Workshop,
                  "outputs are checked in each form, and named arrays are not generated") {
  const std::string out = succeed("check", {WEFT_TEST_PLUGIN_DIR "/libbackend_arrays.so"});
  CHECK(out == Containing{"passed       split: awkward shapes"});
  CHECK(out == Containing{"unsupported  join: awkward shapes, between canaries (named arrays"});
}

TEST_CASE_FIXTURE(Workshop, "nothing to check is a failure") {
  CHECK(refusal("check serial --only no-such-case", 1) == Containing{"nothing to check"});
  CHECK(refusal("check ./s.png", 1) == Containing{"cannot be loaded"});
  CHECK(call("check", {WEFT_TEST_PLUGIN_DIR "/libbackend_no_device.so"}).err ==
        Containing{"no abacus"});
  CHECK(refusal("check") == Containing{"name one backend"});
}
