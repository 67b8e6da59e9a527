// Messages stay short, and suggest only what the user may have meant.
#include <weft/spelling.hpp>

#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("core");

TEST_CASE("only a misspelling or an abbreviation is a near miss") {
  const std::vector<std::string> names{"at", "from", "grid-x", "grid-y", "iterations", "--mask"};
  for (const auto& [word, meant] : {std::pair{"form", "from"},
                                    {"GRID_Y", "grid-y"},
                                    {"iter", "iterations"},
                                    {"itterattion", "iterations"},
                                    {"--maks", "--mask"}}) {
    CHECK(near_miss(word, names).value_or("") == meant);
  }
  for (const char* word : {"", "x", "to", "colour", "banana", "--disc", "interpolation"})
    CHECK(did_you_mean(word, names, "; no") == "; no");
  CHECK(did_you_mean(std::string(1 << 20, 'k'), names) == "");
}

TEST_CASE("an error keeps its start and its remedy, however much it quotes") {
  std::string words;
  for (int i = 0; i < 10'000; ++i) words += "wörd ";
  for (const std::string& quoted : {std::string(1 << 20, 'k'), words}) {
    const std::string message = InputError("the key " + quoted + " is unknown; remove it").what();
    CHECK(message.size() <= 2000);
    CHECK(message.starts_with("the key "));
    CHECK(message.ends_with(" is unknown; remove it"));
    CHECK(printable(message) == message);
  }
  CHECK(excerpt("a\nb") == R"('a\x0Ab')");
  CHECK(excerpt("aöö", 4) == "'aö...'");
}
