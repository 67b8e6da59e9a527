// A batch runs several files at once, and gives what it would give one by one.
#include <weft/io/run.hpp>
#include <weft/system.hpp>

#include <set>
#include <thread>

#include "formats/format.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct BatchFolder : CommandFixture {
  static constexpr int frames = 9;

  BatchFolder() {
    std::filesystem::create_directory(folder / "in");
    for (int i = 0; i < frames; ++i)
      save(random_picture(random, 40 + 30 * (i % 3), 30, 3, 8), folder / concat("in/", i, ".png"));
  }

  [[nodiscard]] Options blend_into(const std::string& outputs, int threads) const {
    return {{"source", (folder / "s.png").string()},
            {"mask", (folder / "m.png").string()},
            {"target", (folder / "in/*.png").string()},
            {"output", (folder / outputs / "{name}.png").string()},
            {"backend", "omp"},
            {"threads", threads}};
  }
};

}  // namespace

TEST_SUITE_BEGIN("pipelines");

TEST_CASE_FIXTURE(BatchFolder,
                  "files run at once, and are reported in order on the caller's thread") {
  write_text(folder / "in/4.png", "no picture");
  std::set<std::thread::id> callers;
  const auto run_with = [&](const std::string& outputs, int threads) {
    Words lines;
    const auto say = [&](const std::string& line) {
      callers.insert(std::this_thread::get_id());
      lines.push_back(std::filesystem::path(line).filename());
    };
    const auto reports =
        io::run("poisson", blend_into(outputs, threads),
                {.status = say, .finished = [&](const io::Report& report) { say(report.input); }});
    REQUIRE(reports.size() == frames);
    CHECK(reports[4].error == Containing{"cannot read"});
    CHECK(reports[5].threads == 1);
    return lines;
  };
  CHECK(join(run_with("together", 3)) == join(run_with("alone", 1)));
  CHECK(callers == std::set{std::this_thread::get_id()});
  for (const int i : {0, 1, 2, 3, 5, 6, 7, 8}) {
    CHECK((read_text(folder / concat("together/", i, ".png")) ==
           read_text(folder / concat("alone/", i, ".png"))));
  }
}

TEST_CASE_FIXTURE(BatchFolder, "a batch that is stopped reports every file that it has written") {
  int written = 0;
  CHECK_THROWS_AS(
      io::run(
          "poisson", blend_into("out", 2),
          {.status = [&](const std::string& line) { written += line.starts_with("wrote") ? 1 : 0; },
           .should_stop = [&] { return written > 0; }}),
      io::Stopped);
  std::filesystem::remove_all(folder / "out/.weft-done");
  CHECK(std::distance(std::filesystem::directory_iterator(folder / "out"), {}) == written);
}

TEST_CASE_FIXTURE(BatchFolder,
                  "a file that needs more than a worker's share of the memory runs alone") {
  const auto recognise = [](std::string_view content, const std::string&) {
    return content == "HUGE" ? formats::Match::signature : formats::Match::none;
  };
  const auto read = [](std::string_view, PortKind, const formats::FileOptions&) {
    formats::require_memory(available_memory() / 2);
    static constexpr std::array<std::uint8_t, 1200> black{};
    return formats::Decoded{formats::view_of({Tensor(black.data(), {30, 40})})};
  };
  const formats::RegisteredFormat huge({.name = "huge",
                                        .extensions = {},
                                        .kinds = {PortKind::image},
                                        .recognise = recognise,
                                        .read = read});
  write_text(folder / "in/4.png", "HUGE");
  Options options = blend_into("out", 4);
  options.emplace_back("luma", true);
  const auto reports = io::run("poisson", options);
  REQUIRE(reports.size() == frames);
  CHECK(reports[4].error == "");
  CHECK(reports[4].threads == 4);
  CHECK(reports[5].threads == 1);
}

TEST_CASE_FIXTURE(BatchFolder, "a file that is far larger than the others runs alone") {
  save(random_picture(random, 400, 300, 3, 8), folder / "in/4.png");
  const auto reports = io::run("poisson", blend_into("out", 2));
  REQUIRE(reports.size() == frames);
  CHECK(reports[4].threads == 2);
  CHECK(reports[5].threads == 1);
}

TEST_CASE_FIXTURE(BatchFolder, "a file that its own pipeline replaces is not run twice") {
  // Only 5.png is replaced. The second step then fails with words that ask for another try.
  std::filesystem::create_directory(folder / "out");
  std::filesystem::create_symlink("../in/5.png", folder / "out/5.png");
  write_text(folder / "out of memory.png", "no picture");
  write_text(folder / "twice.toml", R"(
    [[step]]
    operation = "denoise"
    input = "in/*.png"
    output = "out/{name}.png"
    sigma = 20
    [[step]]
    operation = "poisson"
    source = "s.png"
    target = "out of memory.png"
    output = "blends/{name}.png")");
  succeed("denoise -i in/5.png --sigma 20 -o once.png");
  CHECK(call("run twice.toml -c 2").status != 0);
  CHECK(load(folder / "in/5.png") == load(folder / "once.png"));
}

TEST_CASE_FIXTURE(BatchFolder, "the files of a batch share a picture that comes through a pipe") {
  const Outcome outcome =
      Process({"sh", "-c",
               "cat s.png | \"$0\" poisson -s /dev/stdin -t 'in/*.png' -o 'out/{name}.png' -c 2",
               program},
              folder.path())
          .wait();
  CHECK(outcome.out == Containing{"9 of 9 files done"});
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("emulated");

TEST_CASE_FIXTURE(BatchFolder, "the workers of a batch take turns on a device") {
  succeed("denoise -i in/*.png -o host/{name}.png -b serial");
  succeed("denoise -i in/*.png -o device/{name}.png -b emulated -c 3 --plugin " + paths::emulated);
  for (int i = 0; i < frames; ++i)
    CHECK(max_difference(load(folder / concat("device/", i, ".png")),
                         load(folder / concat("host/", i, ".png"))) <= 1);
}
