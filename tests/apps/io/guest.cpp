// Weft::io leaves its host's process as it is, and ignores the host's locale.
#include <weft/io/files.hpp>
#include <weft/io/run.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <clocale>
#include <csignal>
#include <locale>
#include <map>
#include <thread>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// Writes 12.5 as 1.2,5, so that even small numbers show it.
struct ForeignNumbers : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\1"; }
};

/// All that a library could change in the process.
std::string process_state() {
  std::string state = concat(std::filesystem::current_path(), std::setlocale(LC_ALL, nullptr),
                             uselocale(nullptr), reinterpret_cast<void*>(std::get_terminate()));
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int signal = 1; signal < 32; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    state += concat(' ', reinterpret_cast<void*>(action.sa_handler), sigismember(&blocked, signal));
  }
  for (char** variable = environ; *variable != nullptr; ++variable) state += *variable;
  struct stat stream{};
  fstat(STDERR_FILENO, &stream);
  return concat(state, ' ', stream.st_ino);
}

struct GuestHost : CommandFixture {
  /// Reads, runs and writes in the folder `name`. Returns the content of each file that results.
  [[nodiscard]] std::map<std::string, std::string> work_in(
      const char* name, const io::Callbacks& callbacks = {}) const {
    const std::filesystem::path place = folder / name;
    const auto run = [&](const char* operation, const char* input, const char* output) {
      io::run(operation,
              {{"input", (place / input).string()},
               {"output", (place / output).string()},
               {"backend", "serial"}},
              callbacks);
    };
    std::vector<float> samples(1200);
    for (std::size_t i = 0; i < samples.size(); ++i)
      samples[i] = static_cast<float>(i * i % 97) / 128;
    for (const char* file : {"a.npy", "a.csv", "a.fits", "a.wav"}) {
      io::write(place / file, PortKind::array, {.tensor = Tensor(samples.data(), {1200})},
                {{"rate", 44100}});
      run("denoise", file, concat("clean/", file).c_str());
    }
    run("dwt", "a.csv", "bands.npz");
    run("idwt", "bands.npz", "again.csv");
    const KeptData picture = io::read(folder / "s.png", PortKind::image);
    for (const char* file : {"a.png", "a.jpg"}) {
      io::write(place / file, PortKind::image, picture);
      run("denoise", file, concat("clean/", file).c_str());
    }
    write_text(place / "scene.toml",
               "operation = 'flip'\nresolution = [10, 8, 8]\nframes = 1\nbackend = 'serial'\n"
               "write = ['mesh', 'particles']\noutput = 'bake'\n"
               "liquid = [{ sphere = { center = [0.5, 0.4, 0.4], radius = 0.25 } }]\n");
    io::run_config(place / "scene.toml", {}, callbacks);
    io::run("flip",
            {{"output", (place / "bake").string()},
             {"resume", true},
             {"frames", 2},
             {"backend", "serial"}},
            callbacks);

    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(place)) {
      if (entry.is_regular_file() && entry.path().filename() != "frames.csv")  // That has times.
        files[entry.path().lexically_relative(place)] = read_text(entry);
    }
    const io::Report report{.threads = 16, .seconds = 1234.5, .metrics = {{"count", 4096}}};
    files["report"] = io::to_json(report) + io::summary(report);
    return files;
  }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(GuestHost, "the host's locale changes no byte") {
  const auto expected = work_in("a");
  std::filesystem::remove_all(folder / "a");
  const std::locale before = std::locale::global({std::locale::classic(), new ForeignNumbers});
  std::setlocale(LC_ALL, "de_DE.UTF-8");  // Few machines have it.
  std::map<std::string, std::string> files;
  CHECK_NOTHROW(files = work_in("a"));
  std::locale::global(before);
  for (const auto& file : expected) {
    CAPTURE(file.first);
    CHECK((files[file.first] == file.second));
  }
}

TEST_CASE_FIXTURE(GuestHost, "the environment, the handlers and stderr stay as they are") {
  const std::string before = process_state();
  const auto check = [&](const std::string&) { CHECK((process_state() == before)); };
  CHECK_FALSE(work_in("a", {.status = check}).empty());
  check("");
}

TEST_CASE_FIXTURE(GuestHost, "a pipe that its reader closes is an error, and no signal") {
  const std::filesystem::path pipe = folder / "pipe.npy";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const std::jthread reader([&] { close(open(pipe.c_str(), O_RDONLY)); });
  const std::vector<float> samples(1 << 20);
  CHECK(message_of<Error>([&] {
          io::write(pipe, PortKind::array, {.tensor = Tensor(samples.data(), {1 << 20})});
        }) == Containing{"Broken pipe"});
}
