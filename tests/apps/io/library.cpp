// The public interface of Weft::io, in the process of the test.
#include <weft/io/files.hpp>
#include <weft/io/run.hpp>
#include <weft/registry.hpp>

#include <csignal>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct LibraryHost : CommandFixture {
  [[nodiscard]] std::string path(const char* name) const { return folder / name; }

  [[nodiscard]] Options blend_options() const {
    return {{"source", path("s.png")},
            {"mask", path("m.png")},
            {"target", path("t.png")},
            {"output", path("o.png")},
            {"backend", "serial"}};
  }

  [[nodiscard]] std::string bytes_in(const char* name) const { return read_text(folder / name); }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(LibraryHost, "run() writes what the command writes, and reports to its host") {
  std::vector<std::string> lines;
  double fraction = 0;
  const auto reports = io::run(
      "poisson", blend_options(),
      {.progress = [&](const std::string&, const Progress& step) { fraction = step.fraction; },
       .status = [&](const std::string& line) { lines.push_back(line); },
       .finished = [&](const io::Report& report) { lines.push_back(io::summary(report)); }});
  succeed(usual + "-o expected.png -b serial");
  CHECK(bytes_in("o.png") == bytes_in("expected.png"));
  REQUIRE(reports.size() == 1);
  CHECK(reports[0].converged.value_or(false));
  CHECK(reports[0].metric("unknowns") > 0);
  CHECK(fraction == 1);
  REQUIRE(lines.size() == 2);
  CHECK(lines[0] == "wrote " + path("o.png"));
  CHECK(lines[1].starts_with("poisson on serial, 1 thread: "));
}

TEST_CASE_FIXTURE(LibraryHost, "run() refuses what the command refuses, and passes warnings on") {
  const auto with = [&](const Options& more) {
    Options options = blend_options();
    options.insert(options.end(), more.begin(), more.end());
    return options;
  };
  const auto refusal_with = [&](const Options& more) {
    return message_of<InputError>([&] { io::run("poisson", with(more)); });
  };
  const std::string before = folder.snapshot();
  CHECK(refusal_with({{"gradiant", "max"}}) == Containing{"did you mean 'gradient'"});
  CHECK(refusal_with({{"output", path("o.xyz")}}) == Containing{"names no image format"});
  CHECK(refusal_with({{"report", path("t.png")}}) == Containing{"two purposes"});
  CHECK(folder.snapshot() == before);

  int warnings = 0;
  const auto count = [&](LogLevel level, const std::string&) {
    warnings += level == LogLevel::warning ? 1 : 0;
  };
  io::run("poisson", with({{"method", "equ"}, {"iterations", 1}}), {.log = count});
  CHECK(warnings == 1);
}

TEST_CASE_FIXTURE(LibraryHost, "run_config() runs a pipeline on a batch, and reports a bad file") {
  write_text(folder / "bad.png", "no picture");
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'dwt'\ninput = '[bs]*.png'\n"
             "[[step]]\noperation = 'idwt'\ninput = '@dwt'\noutput = 'out/{name}.png'\n");
  const auto reports =
      io::run_config(folder / "job.toml", {{"dwt.levels", 1}, {"backend", "serial"}});
  REQUIRE(reports.size() == 3);
  CHECK(reports[0].error == Containing{"cannot read"});
  CHECK(reports[0].is_bad_input);
  CHECK(reports[1].metric("levels") == 1);
  CHECK(reports[2].step == "idwt");
  CHECK(reports[2].input == path("s.png"));
  CHECK(load(folder / "out/s.png") == load(folder / "s.png"));
}

TEST_CASE_FIXTURE(LibraryHost, "a host stops a bake without signals, and resumes it") {
  write_text(folder / "scene.toml",
             "operation = 'flip'\nresolution = [8, 8, 8]\nframes = 4\nwrite = ['mesh']\n"
             "backend = 'serial'\n"
             "liquid = [{ sphere = { center = [0.5, 0.5, 0.5], radius = 0.3 } }]\n");
  const auto handler_of_ctrl_c = [] {
    struct sigaction action{};
    sigaction(SIGINT, nullptr, &action);
    return action.sa_handler;
  };
  const auto handler = handler_of_ctrl_c();
  Index frame = 0;
  const io::Callbacks stop_at_frame_2{
      .progress = [&](const std::string&,
                      const Progress& step) { frame = step.frame.value_or(frame); },
      .should_stop = [&] { return frame == 2; }};
  CHECK_THROWS_AS(io::run_config(path("scene.toml"), {{"output", path("cut")}}, stop_at_frame_2),
                  io::Stopped);
  CHECK((handler_of_ctrl_c() == handler));
  CHECK_FALSE(std::filesystem::exists(folder / "cut/mesh_0003.ply"));

  std::string line;
  io::run("flip", {{"output", path("cut")}, {"resume", true}, {"backend", "serial"}},
          {.status = [&](const std::string& status) { line = status; }});
  CHECK(line == Containing{"wrote frames 3 to 4"});
  succeed("run scene.toml -o whole");
  CHECK(bytes_in("cut/mesh_0004.ply") == bytes_in("whole/mesh_0004.ply"));
}

TEST_CASE_FIXTURE(LibraryHost, "read() and write() convert files, and drop nothing unasked") {
  io::write(folder / "deep/s.npy", PortKind::image, io::read(folder / "s.png", PortKind::image));
  const KeptData picture = io::read(folder / "deep/s.npy", PortKind::image);
  io::write(folder / "again.png", PortKind::image, picture);
  CHECK(load(folder / "again.png") == load(folder / "s.png"));

  CHECK(message_of<InputError>([&] { io::write(folder / "grey.pgm", PortKind::image, picture); }) ==
        Containing{"cannot hold colour"});
  CHECK_FALSE(std::filesystem::exists(folder / "grey.pgm"));
  io::write(folder / "grey.pgm", PortKind::image, picture, {{"lossy", true}});
  CHECK(io::read(folder / "grey.pgm", PortKind::array).tensor.ndim() == 2);

  CHECK_THROWS_AS(io::read(folder / "none.png", PortKind::image), InputError);
  CHECK_THROWS_AS(io::read(folder / "s.png", PortKind::image, {{"page", 2}}), InputError);
  CHECK_THROWS_AS(io::read(folder / "s.png", PortKind::image, {{"pgae", 1}}), InputError);
  CHECK_THROWS_AS(io::write(folder / "none.png", PortKind::image, {}), InputError);
}

TEST_CASE_FIXTURE(LibraryHost, "PortFiles picks forms, and keeps the rest of a replaced input") {
  const Registry plugins;
  const auto dwt = plugins.create("dwt", {{"levels", 1}}, {.backend = "serial"});
  io::PortFiles bands(*dwt, plugins.describe("dwt"));
  bands.read({{"input", folder / "s.png"}});
  bands.prepare("output", folder / "bands.png");
  CHECK_THROWS_AS(bands.prepare("output", folder / "s.png/o.npz"), InputError);
  dwt->run();
  for (const char* name : {"bands.npz", "bands.png"}) {
    bands.write("output", folder / name);
    succeed("dwt -i s.png --levels 1 -b serial -o", {concat("expected/", name)});
    CHECK(bytes_in(name) == read_text(folder / "expected" / name));
  }
  CHECK_THROWS_AS(bands.write("input", folder / "o.png"), InputError);
  CHECK_THROWS_AS(bands.read({{"output", folder / "s.png"}}), InputError);

  write_text(folder / "log.csv", "A title\nlevel\n1\n5\n2\n3\n");
  const auto denoise = plugins.create("denoise", {}, {.backend = "serial"});
  io::PortFiles log(*denoise, plugins.describe("denoise"));
  log.read({{"input", folder / "log.csv"}});
  denoise->run();
  log.write("output", folder / "log.csv");
  CHECK(bytes_in("log.csv").starts_with("A title\nlevel\n"));
}

TEST_CASE_FIXTURE(LibraryHost, "PortFiles restores the scale of a float image once") {
  const std::vector<float> grey(8 * 8, 100);
  io::write(folder / "floats.npy", PortKind::image, {.tensor = Tensor(grey.data(), {8, 8})});
  const std::map<std::string, std::filesystem::path> inputs{{"source", folder / "floats.npy"},
                                                            {"target", folder / "floats.npy"}};
  const Registry plugins;
  const auto poisson = plugins.create("poisson", {}, {.backend = "serial"});
  io::PortFiles files(*poisson, plugins.describe("poisson"), {{"range", "0,200"}});
  files.read(inputs);
  poisson->run();
  for (const char* name : {"first.npy", "second.npy"}) {
    files.write("output", folder / name);
    CHECK(io::read(folder / name, PortKind::array).tensor.data<float>()[27] ==
          doctest::Approx(100));
  }
}

TEST_CASE("a summary has a few metrics with their units, and a report has all") {
  io::Report report{
      .operation = "op", .backend = "omp", .threads = 2, .ranks = 1, .seconds = 0.0125};
  report.metrics = {{"steps", 1234567}, {"sort_seconds", 1}, {"loss", NAN},   {"mean_x", 0.12345},
                    {"third", 3},       {"fourth", 4},       {"memory", 25e5}};
  CHECK(io::summary(report) ==
        "op on omp, 2 threads: 12.5 ms (steps 1,234,567, mean x 0.123, third 3, memory 2.5 MB)");
  report.metrics[5].is_live = true;
  CHECK(io::summary(report) == Containing{"(steps 1,234,567, fourth 4, memory 2.5 MB)"});
  CHECK(io::to_json(report) == Containing{"\"sort_seconds\": 1,\n    \"loss\": null,"});
}
