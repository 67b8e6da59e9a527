// What was written against the first release still works. Its stored files are in tests/data, and
// each format's suite opens them.
#include "support/workshop.hpp"

using namespace weft;
using namespace weft::test;

namespace {

std::string part_of(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t first = text.find(start);
  REQUIRE(first != std::string::npos);
  return text.substr(first, text.find(end, first) - first);
}

}  // namespace

TEST_SUITE_BEGIN("core");

// A line has a flag, and after tabs what its row of the reference must still hold.
TEST_CASE_FIXTURE(Workshop, "every flag, choice and default of the first release is still there") {
  const std::string today = succeed("list --markdown");
  std::istringstream lines(read_text(WEFT_SOURCE_DIR "/tests/compatibility/version_1/options.txt"));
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

// Lines take turns: a command, and the metrics that it reports.
TEST_CASE_FIXTURE(Workshop, "every metric of the first release is still reported") {
  std::filesystem::copy(data_folder / "flip/scene.toml", folder / "scene.toml");
  std::istringstream lines(read_text(WEFT_SOURCE_DIR "/tests/compatibility/version_1/metrics.txt"));
  int count = 0;
  for (std::string command, names; std::getline(lines, command) && std::getline(lines, names);
       ++count) {
    CAPTURE(command);
    REQUIRE(call(command + " -b serial --report r.json").status == 0);
    const std::string report = read_text(folder / "r.json");
    for (const std::string& name :
         words("operation backend threads ranks seconds metrics " + names))
      CHECK(report == Containing{'"' + name + "\":"});
  }
  CHECK(count == 7);
}
