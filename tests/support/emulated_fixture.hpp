// Runs the command with the emulated GPU on offer, and reads its report.
#pragma once

#include <weft/registry.hpp>

#include <nlohmann/json.hpp>

#include <cstdlib>

#include "support/command_fixture.hpp"

namespace weft::test {

/// The emulator beside the real backends. A real GPU has the same rank, and comes after it.
inline const Registry& registry_with_emulator() {
  static const Registry both({paths::emulated, paths::plugins});
  return both;
}

/// Sets an environment variable for as long as it lives.
struct ScopedVariable {
  ScopedVariable(const char* variable, const std::string& value) : name(variable) {
    setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { unsetenv(name); }

  const char* name;
};

struct EmulatedFixture : CommandFixture {
  [[nodiscard]] Outcome emulate(const std::string& line, const Words& environment = {}) const {
    return call(line, {"--plugin", paths::emulated}, environment);
  }

  /// Checks that the run succeeds.
  [[nodiscard]] nlohmann::json report_of(const std::string& line,
                                         const Words& environment = {}) const {
    const Outcome outcome = emulate(line + " --report r.json", environment);
    INFO(line, "\n", outcome.err);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(read_text(folder / "r.json"));
  }

  /// The backend of the run, or those of its steps or files.
  [[nodiscard]] std::string backends_of(const std::string& line,
                                        const Words& environment = {}) const {
    const nlohmann::json report = report_of(line, environment);
    if (!report.contains("runs")) return report["backend"];
    Words names;
    for (const auto& run : report["runs"]) names.push_back(run["backend"]);
    return join(names, " ");
  }

  void write_scene() const {
    write_text(folder / "scene.toml",
               "operation = 'flip'\nresolution = [8, 8, 8]\nframes = 1\noutput = 'out'\n"
               "write = ['particles']\n"
               "liquid = [{ sphere = { center = [0.5, 0.5, 0.5], radius = 0.2 } }]\n");
  }
};

}  // namespace weft::test
