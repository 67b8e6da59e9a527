// What was written against the first release still works. Its stored files are in tests/data, and
// each format's suite opens them.
#include "support/workshop.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// With no comments and no blanks.
std::string declarations_in(const std::string& header) {
  std::string text = read_text(WEFT_SOURCE_DIR + header);
  for (std::size_t at = text.find("/*"); at != std::string::npos; at = text.find("/*", at))
    text.erase(at, text.find("*/", at) + 2 - at);
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

std::string part_of(const std::string& text, const std::string& start, const std::string& end) {
  const std::size_t first = text.find(start);
  REQUIRE(first != std::string::npos);
  return text.substr(first, text.find(end, first) - first);
}

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("the ABI has only grown, and only where it may") {
  const std::string released = declarations_in("/tests/compatibility/version_1/abi.h");
  const std::string today = declarations_in("/core/include/weft/abi.h");
  int blocks = 0;
  for (std::size_t end = released.find('}'); end + 1 < released.rfind(';');
       end = released.find('}', end + 1)) {
    const std::size_t brace = released.rfind('{', end);
    const bool is_enum = released.compare(brace - 4, 4, "enum") == 0;
    const std::size_t first = is_enum ? brace : released.rfind("typedefstruct", end);
    const bool may_grow = is_enum || released.compare(brace, 12, "{size_tsize;") == 0;
    const std::string block = released.substr(first, end - first + (may_grow ? 0 : 1));
    CAPTURE(block);
    CHECK(today.find(block) != std::string::npos);
    ++blocks;
  }
  CHECK(blocks > 25);
  CHECK(today == Containing{"typedefint32_tweft_status;"});
  CHECK(today == Containing{"constweft_plugin*weft_plugin_entry(weft_error*error);"});
}

TEST_CASE_FIXTURE(Workshop, "a plugin that was built against version 1 runs") {
  write_text(folder / "in.csv", "4\n1\n3\n");
  const Outcome outcome = call(
      "total -b first -i in.csv -o out.csv -n 3 --weights {factors=[1,-2]} "
      "--plugin " WEFT_TEST_PLUGIN_DIR "/libbackend_version_1.so");
  CHECK(outcome.err == "weft: starting\n");
  CHECK(outcome.out == Containing{"sum 15"});
  CHECK(read_text(folder / "out.csv") == "15\n");
}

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
