// The options and metrics that the first release promised.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

std::string part_of(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t first = text.find(start);
  REQUIRE(first != std::string::npos);
  return text.substr(first, text.find(end, first) - first);
}

}  // namespace

TEST_SUITE_BEGIN("promised");

// Each line of the file has a flag and then, after tabs, the texts that the flag's row of the
// reference must hold.
TEST_CASE_FIXTURE(CommandFixture,
                  "every flag, choice and default of the first release is still there") {
  const std::string today = succeed("list --markdown");
  std::istringstream lines(read_text(paths::source + "/tests/apps/weft/promised_options.txt"));
  std::string section;
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    CAPTURE(line);
    if (line.starts_with("## ")) {
      section = part_of(today, line + '\n', "\n## ");
      continue;
    }
    std::istringstream cells(line);
    std::string cell;
    std::getline(cells, cell, '\t');
    const std::string row = part_of(section, "| `" + cell + ' ', "\n");
    while (std::getline(cells, cell, '\t')) CHECK(row == Containing{cell});
  }
  CHECK(count > 100);
}

TEST_CASE_FIXTURE(CommandFixture, "the documented metrics of poisson and ppo are still reported") {
  for (const auto& [command, metrics] :
       {std::pair{"poisson -s s.png -m m.png -t t.png -o o.png",
                  "iterations change unknowns memory"},
        {"ppo -e cartpole -o pole --total-steps 256 --environments 8 --hidden 8",
         "steps steps_per_second mean_return episodes policy_loss value_loss entropy kl "
         "clip_fraction explained_variance memory"}}) {
    const Outcome outcome = call(concat(command, " -b serial --report r.json"));
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    const std::string report = read_text(folder / "r.json");
    for (const std::string& name :
         words(concat("operation backend threads ranks seconds metrics ", metrics)))
      CHECK(report == Containing{'"' + name + "\":"});
  }
}
