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

TEST_CASE_FIXTURE(Workshop, "every flag and key of the first release is still there") {
  const std::string today = succeed("list --markdown");
  std::istringstream lines(read_text(WEFT_SOURCE_DIR "/tests/compatibility/version_1/options.txt"));
  std::string section;
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    CAPTURE(line);
    const std::size_t start = line.starts_with("## ") ? today.find(line + '\n') : std::string::npos;
    if (start != std::string::npos)
      section = today.substr(start, today.find("\n## ", start) - start);
    CHECK(section.find(line.starts_with("## ") ? line : '`' + line + ' ') != std::string::npos);
  }
  CHECK(count > 100);
}
