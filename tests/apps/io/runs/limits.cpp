// Long pipelines, sweeps and configs take memory in proportion to their length.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

constexpr bool can_measure_memory = !is_sanitized;  // The sanitizer holds on to freed memory.

struct MemoryMeter : CommandFixture {
  [[nodiscard]] long peak_mib(const std::string& command, const std::string& config,
                              int status = 0) const {
    write_text(folder / "job.toml", config);
    const Outcome outcome = call(command + " job.toml -b serial");
    INFO(outcome.err);
    CHECK(outcome.status == status);
    CHECK(outcome.err.size() < 3000);
    return outcome.peak_kib / 1024;
  }

  /// A child's peak memory is at least its parent's size, so the tests allow for this baseline.
  long baseline = peak_mib("run", "", 2);
};

std::string counting_to(int last) {
  std::string list = "[1";
  for (int i = 2; i <= last; ++i) list += concat(',', i);
  return list + "]\n";
}

}  // namespace

TEST_SUITE_BEGIN("pipelines");

TEST_CASE_FIXTURE(MemoryMeter, "a long sweep and a long pipeline take little memory" *
                                   doctest::skip(!can_measure_memory)) {
  const std::string sweep =
      "operation = 'denoise'\ninput = 'noise:16'\nrepeat = 1\n[sweep]\nsigma = ";
  CHECK(peak_mib("bench", sweep + counting_to(1500)) < baseline + 40);
  CHECK(std::ranges::count(read_text(folder / "job.csv"), '\n') == 1501);

  write_text(folder / "in.csv", "1\n5\n2\n3\n");
  std::string steps = "[[step]]\nname = 's0'\noperation = 'denoise'\ninput = 'in.csv'\n";
  for (int i = 1; i < 1000; ++i)
    steps +=
        concat("[[step]]\nname = 's", i, "'\noperation = 'denoise'\ninput = '@s", i - 1, "'\n");
  CHECK(peak_mib("run", steps + "output = 'o.npy'\n") < baseline + 80);
}

TEST_CASE_FIXTURE(MemoryMeter, "a large config is refused in little memory" *
                                   doctest::skip(!can_measure_memory)) {
  const std::string start = "operation = 'denoise'\ninput = 's.png'\noutput = 'o.png'\n";
  const std::string list = counting_to(100'000);
  CHECK(peak_mib("run", start + "sigma = " + list, 2) < baseline + 60);
  CHECK(peak_mib("run", start + "axes = " + counting_to(400'000), 2) < baseline + 20);
  // Lists that are short enough one by one count together.
  for (const std::string item : {"{},", "1,1,1,1,1,1,"}) {
    std::string lists = "operation = 'flip'\noutput = 'out'\n";
    for (int i = 0; i < 120'000; ++i)
      lists += concat(i % 10'000 == 0 ? "[[obstacle]]\nkeyframes = [" : "", item,
                      i % 10'000 == 9999 ? "]\n" : "");
    CHECK(peak_mib("run", lists, 2) < baseline + 20);
  }
  CHECK(peak_mib("bench", start + "[sweep]\nsigma = " + list, 2) < baseline + 60);
  CHECK(peak_mib("run", start + std::string(100'000, 'k') + " = " + counting_to(5000), 2) <
        baseline + 60);
}
