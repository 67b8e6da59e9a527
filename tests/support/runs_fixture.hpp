// A folder of small pictures, and operations that can be stopped and resumed at little cost.
#pragma once

#include <chrono>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "support/command_fixture.hpp"

namespace weft::test {

struct RunsFixture : CommandFixture {
  RunsFixture() {
    for (const char* name : {"a", "b", "c", "d"}) add_picture(concat("in/", name, ".png"));
  }

  void add_picture(const std::string& name) {
    std::filesystem::create_directories((folder / name).parent_path());
    save(random_picture(random, 16, 12, 1, 8), folder / name);
  }

  [[nodiscard]] std::string text(const std::string& name) const { return read_text(folder / name); }
  [[nodiscard]] nlohmann::json json(const std::string& name) const {
    return nlohmann::json::parse(text(name));
  }
  [[nodiscard]] bool has(const std::string& name) const {
    return std::filesystem::exists(folder / name);
  }

  /// Every file below a folder with its content. A record's content has times, so it is left empty.
  [[nodiscard]] std::map<std::string, std::string> tree(const std::string& name) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / name)) {
      const std::string path = entry.path().lexically_relative(folder / name);
      files[path] = entry.is_directory() || path.find(".weft-done") != std::string::npos
                        ? ""
                        : read_text(entry.path());
    }
    return files;
  }

  /// Checks that the command succeeds, and returns the paths that it says it has written.
  [[nodiscard]] std::string written_by(const std::string& line) const {
    const Outcome outcome = call(line);
    INFO(line, "\n", outcome.err);
    CHECK(outcome.status == 0);
    Words paths;
    std::istringstream lines(outcome.out);
    for (std::string said; std::getline(lines, said);) {
      if (said.starts_with("wrote ")) paths.push_back(said.substr(said.rfind(' ') + 1));
    }
    return join(paths, " ");
  }

  [[nodiscard]] Words command(const std::string& line) const {
    return Words{program} + words(line);
  }

  template <class Condition>
  static void wait_until(const Condition& holds) {
    for (int tries = 0; tries < 60'000 && !holds(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    REQUIRE(holds());
  }

  /// Sends the signal once the file is there.
  [[nodiscard]] Outcome signal_after(const std::string& file, int signal,
                                     const std::string& line) const {
    const Process process(command(line), folder.path());
    wait_until([&] { return has(file); });
    process.signal(signal);
    return process.wait(60);
  }

  std::string plugin = " --plugin " + paths::test_plugins + "/libbackend_resumable.so";
  std::string grow = "grow -i in/a.png" + plugin;
  std::string settle = "settle -i in/a.png" + plugin;
};

}  // namespace weft::test
