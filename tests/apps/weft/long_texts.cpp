// No message quotes much of a long text, wherever the user has put it.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("weft");

TEST_CASE_FIXTURE(CommandFixture, "a long text is refused in a short line, with no suggestion") {
  std::string text;
  for (int i = 0; i < 2000; ++i) text += "very long ";
  const auto check = [&](const std::string& line, const Words& more = {}) {
    const Outcome outcome = call(line, more);
    CAPTURE(outcome.err);
    CHECK(outcome.status == 2);
    CHECK(outcome.err.size() < 400);
    CHECK(outcome.err != Containing{"did you mean"});
  };
  check("", {text});
  check(usual, {"--" + text});
  for (const char* flag : {"", "-b", "-g", "-o", "--at", "--set"})
    check(concat(usual, "-o o.png ", flag), {text});
  check(usual + "--set", {text + "=1"});

  write_text(folder / "a.csv", concat(text, ",y\n1,2\n3,5\n", text, ",4\n2,2\n"));
  check("dwt -i a.csv -o o.npz");
  check("dwt -i a.csv -o o.npz --columns", {"not at all like " + std::string(999, 'x')});

  const std::string quoted = '"' + text + '"';
  for (const std::string& config :
       {concat("operation = 'dwt'\n", quoted, " = 1"), concat(quoted, " = 1\n", quoted, " = 2"),
        concat("[[step]]\noperation = 'dwt'\nname = ", quoted),
        concat("[[step]]\noperation = 'dwt'\ninput = '@", text, "'")}) {
    write_text(folder / "a.toml", config);
    check("run a.toml");
  }
}
