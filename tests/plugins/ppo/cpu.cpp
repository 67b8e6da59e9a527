// The CPU's fused pass and its vectorised loss, with each instruction set that this processor has.
#include <executors/cpu/simd.hpp>

#include "formats/safetensors/safetensors.hpp"
#include "support/training.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct SimdFixture : TrainingFixture {
  /// The values of WEFT_SIMD, from the least to the best.
  static Words levels() {
    Words names;
    for (const Simd simd : {Simd::baseline, Simd::avx2, Simd::avx512}) {
      if (simd <= choose_simd()) names.push_back(to_string(simd));
    }
    return names;
  }

  [[nodiscard]] Outcome call_with(const std::string& level, const std::string& line) const {
    return call(line, {}, {"WEFT_SIMD=" + level});
  }

  /// Trains on sizes that fill no vector, block or tile, and returns the parameters.
  [[nodiscard]] Array train(const std::string& level, const std::string& options) {
    const std::string run = concat("run", ++runs);
    const Outcome outcome =
        call_with(level, concat("ppo -e pong --environments 131 --rollout-steps 3 --hidden 49,18,7 "
                                "--total-steps 1179 --optimizer sgd --learning-rate 0.1 "
                                "--report r.json -b omp -c 2 -o ",
                                run, ' ', options));
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    const std::string checkpoint = read_text(folder / run / "checkpoint.safetensors");
    return Array(formats::decode_safetensors(checkpoint).array("parameters"));
  }

  int runs = 0;
};

bool has_fast_bfloat16() {
#ifdef __x86_64__
  return choose_simd() == Simd::avx512 && __builtin_cpu_supports("avx512bf16") &&
         __builtin_cpu_is("amd");
#else
  return false;
#endif
}

}  // namespace

TEST_SUITE_BEGIN("ppo");

TEST_CASE_FIXTURE(SimdFixture, "an MLP's gradient is right with each instruction set") {
  for (const std::string& level : levels()) {
    const Outcome outcome = call_with(level, "check ppo -b omp --only MLP");
    INFO(level, "\n", outcome.out);
    CHECK(outcome.status == 0);
    CHECK(outcome.out == Containing{"awkward sizes"});
  }
}

TEST_CASE_FIXTURE(SimdFixture, "each instruction set learns the same, and repeats to the bit") {
  const std::string options = "--batch-size 200 --precision float32";
  const Array expected = train("baseline", options);
  for (const std::string& level : levels()) {
    CAPTURE(level);
    const Array parameters = train(level, options);
    CHECK(max_difference(parameters, expected) < 1e-5);
    CHECK((parameters == train(level, options)));
  }
}

TEST_CASE_FIXTURE(SimdFixture, "bfloat16 is used where it is fast, and repeats to the bit") {
  const std::string best = levels().back();
  const Array rounded = train(best, "");
  const Array exact = train(best, "--precision float32");
  CHECK((rounded != exact) == has_fast_bfloat16());
  CHECK(max_difference(rounded, exact) < 0.01);
  CHECK((rounded == train(best, "")));
}

// With no room to clip in, any ratio but 1 counts as clipped.
TEST_CASE_FIXTURE(SimdFixture, "acting and learning give an action the very same probability") {
  for (const std::string& level : levels()) {
    for (const std::string precision : {"auto", "float32"}) {
      INFO(level, " ", precision);
      static_cast<void>(train(level, "--epochs 1 --clip 0 --precision " + precision));
      if (level != "baseline")
        CHECK(reported("clip_fraction") == 0);  // oneDNN may round otherwise.
      CHECK(std::abs(reported("kl")) < 1e-7);
    }
  }
}

TEST_CASE_FIXTURE(SimdFixture, "a diverging run is stopped with each instruction set") {
  for (const std::string& level : levels()) {
    const Outcome outcome = call_with(
        level, "ppo -e cartpole --hidden 8,8 --learning-rate 1e38 --total-steps 1e5 -o " + level);
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Containing{"NaN"});
  }
}

TEST_CASE_FIXTURE(SimdFixture, "only a large MLP loads oneDNN") {
  if (choose_simd() == Simd::baseline) return;
  const auto loads_onednn = [&](const std::string& hidden) {
    const Outcome outcome =
        call(concat("ppo -e cartpole -b omp --total-steps 1 --hidden ", hidden, " -o ", hidden), {},
             {"LD_DEBUG=files"});
    CHECK(outcome.status == 0);
    return outcome.err.find("libdnnl") != std::string::npos;
  };
  CHECK_FALSE(loads_onednn("128,128"));
  CHECK(loads_onednn("256,256"));
}
