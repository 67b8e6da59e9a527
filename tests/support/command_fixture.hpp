// A folder with three small pictures in it, and the programs to run there.
#pragma once

#include <algorithm>

#include "check/support/process.hpp"
#include "poisson/checks/masks.hpp"
#include "support/checks.hpp"
#include "support/paths.hpp"
#include "support/raster_files.hpp"

namespace weft::test {

inline const std::filesystem::path data_folder = paths::source + "/tests/data";
inline const std::string kit_plugin = paths::test_plugins + "/libbackend_kit.so";

struct CommandFixture {
  CommandFixture() { save_inputs(); }

  void save_inputs() const {
    save(blend.source, folder / "s.png");
    save(blend.mask.value(), folder / "m.png");
    save(blend.target, folder / "t.png");
  }

  [[nodiscard]] Outcome call(const std::string& line, const Words& more = {},
                             const Words& environment = {}) const {
    return Process(Words{program} + words(line) + more, folder.path(), environment).wait();
  }

  /// Checks that it exits with 0 and has nothing to say on stderr. Returns its stdout.
  std::string succeed(const std::string& line,
                      const Words& more = {}) const {  // NOLINT(*-nodiscard)
    const Outcome outcome = call(line, more);
    CAPTURE(line);
    CHECK(outcome.err == "");
    CHECK(outcome.status == 0);
    return outcome.out;
  }

  /// Checks that it ends with one line on stderr, and touches no file. Returns the line.
  [[nodiscard]] std::string refusal(const std::string& line, int status = 2) const {
    const std::string before = folder.snapshot();
    const Outcome outcome = call(line);
    INFO(line, "\n", outcome.err);
    CHECK(outcome.status == status);
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(folder.snapshot() == before);
    return outcome.err;
  }

  std::string program = paths::build + "/bin/weft";
  std::string usual = "poisson -s s.png -m m.png -t t.png ";
  Scratch folder;
  Random random{20};
  Blend blend = random_blend(random, "blob", 40, 30);
};

}  // namespace weft::test
