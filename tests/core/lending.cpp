// Backends lend threads or a device to operations, and a run loads only the libraries that it uses.
#include <weft/registry.hpp>

#include <numeric>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::string team_plugin = paths::test_plugins + "/libbackend_team.so";

/// A folder with copies of the serial backend and of one library of operations, with their indexes.
struct CopiedPlugins {
  CopiedPlugins() {
    for (const char* name : {"libbackend_serial", "liboperations_diagnostics_cpu"}) {
      for (const char* suffix : {".so", ".index"}) {
        std::filesystem::copy(concat(paths::plugins + "/", name, suffix), folder.path());
      }
    }
  }

  /// The error that creating an operation gives, if any.
  [[nodiscard]] std::string fault() const {
    return message_of<Error>([&] { (void)Registry({folder.path()}).create("_primitives"); });
  }

  Scratch folder;
  std::filesystem::path library = folder / "liboperations_diagnostics_cpu.so";
  std::filesystem::path index = folder / "liboperations_diagnostics_cpu.index";
};

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("the backends hold no operations, and share one library of each tool") {
  const Registry registry;
  const Backend& serial = *registry.find("serial");
  const Backend& omp = *registry.find("omp");
  CHECK(serial.library().index().operations.empty());
  CHECK(omp.library().index().operations.empty());
  CHECK(registry.provider("flip", serial)->path().filename() == "liboperations_flip_cpu.so");
  CHECK(registry.provider("flip", serial) == registry.provider("flip", omp));
}

TEST_CASE("an operation runs on a stranger's team, and shares it with those that it creates") {
  const Registry registry({paths::plugins, team_plugin});
  std::vector<std::string> log;
  const Placement team{.backend = "team",
                       .log = [&](LogLevel, const std::string& line) { log.push_back(line); }};
  {
    std::vector<std::uint32_t> keys(40'000);
    std::iota(keys.begin(), keys.end(), 1);
    const auto primitives = registry.create("_primitives", {}, team);
    primitives->port("keys") = Tensor(keys.data(), {200, 200});
    CHECK(primitives->run().metric("sum") == 40'000.0 * 40'001 / 2);
  }
  CHECK(log == std::vector<std::string>{"opened", "used"});

  log.clear();
  const Options brief{{"environment", "cartpole"}, {"environments", 4}, {"total-steps", 16}};
  registry.create("ppo", brief, team)->run();
  CHECK(std::ranges::count(log, "opened") == 1);
}

TEST_CASE_FIXTURE(CommandFixture, "a run loads only the libraries that it uses") {
  const auto plugins_loaded_by = [&](const std::string& line) {
    const Outcome outcome = call(line, {}, {"LD_DEBUG=files"});
    CHECK(outcome.status == 0);
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(paths::plugins)) {
      const std::string name = entry.path().filename();
      if (name.ends_with(".so") && outcome.err.find(name) != std::string::npos)
        names.push_back(name);
    }
    std::ranges::sort(names);
    return join(names, " ");
  };
  CHECK(plugins_loaded_by(usual + "-o o.png -b serial") ==
        "libbackend_serial.so liboperations_poisson_cpu.so");
  write_text(folder / "cube.toml",
             "operation = 'flip'\nresolution = [6, 6, 6]\nframes = 1\noutput = 'cube'\n"
             "[[liquid]]\nsphere = { center = [0.3, 0.3, 0.3], radius = 0.2 }\n");
  for (const char* flags : {"", " --resume --frames 2"}) {
    CHECK(plugins_loaded_by(concat("run cube.toml -b omp", flags)) ==
          "libbackend_omp.so liboperations_flip_cpu.so");
  }
}

TEST_CASE_FIXTURE(CopiedPlugins, "a library works without an index, or with a damaged one") {
  const std::string whole = read_text(index);
  for (const std::string& text : {whole.substr(0, whole.find("operation ")), std::string("?")}) {
    write_text(index, text);
    CHECK(fault() == "(nothing was thrown)");
  }
  std::filesystem::remove(index);
  CHECK(fault() == "(nothing was thrown)");
}

TEST_CASE_FIXTURE(CopiedPlugins, "the index of another build is not read") {
  std::filesystem::copy(paths::plugins + "/liboperations_poisson_cpu.index", index,
                        std::filesystem::copy_options::overwrite_existing);
  CHECK(fault() == "(nothing was thrown)");
}

TEST_CASE_FIXTURE(CopiedPlugins, "a damaged library is turned down, though it has an index") {
  write_text(library, std::string(100, '?'));
  CHECK(Registry({folder.path()}).rejections().at(0).reason == Containing{"invalid ELF header"});
}

TEST_CASE_FIXTURE(CopiedPlugins, "a library that contradicts its index says what to do") {
  std::string text = read_text(index);
  write_text(index, text.insert(text.find("operation "), "operation removed\n"));
  CHECK(fault() == Containing{"delete liboperations_diagnostics_cpu.index"});
}

TEST_CASE_FIXTURE(CopiedPlugins, "auto passes over a backend whose device file is missing") {
  std::string text = read_text(folder / "libbackend_serial.index");
  text.insert(text.find("rank "), concat("device-file ", (folder / "gpu").string(), '\n'));
  write_text(folder / "libbackend_serial.index", text);
  CHECK(fault() == Containing{"serial: there is no "});
  CHECK(Registry({folder.path()}).choose("_primitives", "serial").name() == "serial");
  write_text(folder / "gpu", "");
  CHECK(fault() == "(nothing was thrown)");
}

TEST_CASE_FIXTURE(CopiedPlugins, "a truncated library with an index fails when it is used") {
  std::filesystem::resize_file(library, 20000);
  CHECK(Registry({folder.path()}).rejections().empty());
  CHECK(fault() == Containing{library.string() + ": it is truncated, at 20000 bytes"});
}

TEST_CASE_FIXTURE(CommandFixture, "list and doctor survive an indexed library that throws") {
  const std::filesystem::path library = folder / "libbackend_throws_on_load.so";
  std::filesystem::copy(paths::test_plugins + "/libbackend_throws_on_load.so", library);
  write_index(library, {.name = "throws_on_load"});
  for (const char* command : {"list", "doctor"}) {
    CHECK(succeed(concat(command, " --plugin .")) == Containing{"its static initialiser threw"});
  }
}

TEST_CASE_FIXTURE(CopiedPlugins, "operations with no backend of their family say so") {
  std::filesystem::remove(folder / "libbackend_serial.so");
  CHECK(fault() == Containing{"none of its family is installed"});
}

TEST_CASE("a name that is not found mentions a library that must be rebuilt") {
  const Registry registry({paths::plugins, paths::test_plugins + "/libbackend_other_abi.so"});
  const Containing remedy{"built for ABI 1 and this host has ABI 2; rebuild it"};
  CHECK(message_of<InputError>([&] { (void)registry.create("posterize"); }) == remedy);
  CHECK(message_of<InputError>([&] { (void)registry.choose("poisson", "abacus"); }) == remedy);
}
