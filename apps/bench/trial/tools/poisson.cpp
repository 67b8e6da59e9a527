// The rows of `poisson`.
#include <weft/io/files.hpp>
#include <weft/system.hpp>

#include "bench/measure.hpp"
#include "bench/trial/bench.hpp"
#include "formats/json/json.hpp"
#include "poisson/checks/masks.hpp"

namespace weft::trial {
namespace {

/// A blob in a square of this side has a million pixels.
Index megapixel_side(const Bench& bench) { return bench.size(1470, 24); }

test::Blend seeded_blend(std::string_view shape, Index width, Index height, int bits = 8) {
  test::Random random(1);
  return test::random_blend(random, shape, width, height, 3, bits);
}

/// A plain sweep reads u and f and writes u. An iteration of multigrid moves 48 bytes on the finest
/// level, and half as much again on the others. Both are for each node and channel.
double bytes_of_blend(const Options& options, const Timing& timing) {
  const double each = find_item<Index>(options, "iterations") != nullptr ? 12 : 1.5 * 48;
  return each * 3 * value_of(timing.metrics, "nodes") * value_of(timing.metrics, "iterations");
}

/// A blend that has been timed on `omp`, for runs on the GPU to be held against.
class BlendOnOmp {
 public:
  BlendOnOmp(const Bench& bench, const test::Blend& blend, const Options& options)
      : bench_(bench),
        options_(options),
        solver_(Bench::on_omp("poisson", options)),
        inputs_(blend, *solver_),
        timing_(bench.time_runs(*solver_)) {}

  [[nodiscard]] Row row(const std::string& name, const Options& more = {},
                        int block_size = 0) const {
    Options options = options_;
    options.insert(options.end(), more.begin(), more.end());
    const auto gpu = bench_.on_gpu("poisson", options, block_size);
    for (const char* port : {"source", "mask", "target"}) gpu->port(port) = solver_->port(port);
    const Timing timing = bench_.time_runs(*gpu);
    Row row = make_row(name, timing, timing_, bytes_of_blend(options, timing));
    return row.tolerance("difference",
                         largest_difference(gpu->data("output"), solver_->data("output")), 0);
  }

 private:
  const Bench& bench_;
  Options options_;
  std::unique_ptr<Operation> solver_;
  test::BoundBlend inputs_;
  Timing timing_;
};

void compare_blends(Bench& bench) {
  const test::Blend large = seeded_blend("holes", bench.size(3001, 31), bench.size(2000, 17), 16);
  bench.report(BlendOnOmp(bench, large, {}).row("an exact blend with holes, in 16 bits"));
  const test::Blend edge =
      seeded_blend("left edge", bench.size(2049, 130), bench.size(1500, 9), 32);
  for (const std::string method : {"equ", "grid"}) {
    const Options options{{"method", method}, {"iterations", bench.size(101, 5)}};
    bench.report(BlendOnOmp(bench, edge, options).row(method + " at an edge, in float32"));
  }
}

constexpr const char* exact_blend = "an exact megapixel blend";

Row exact_blend_row(const Bench& bench, const std::string& name, const Options& options = {}) {
  const Index side = megapixel_side(bench);
  return BlendOnOmp(bench, seeded_blend("blob", side, side), options).row(name);
}

void time_exact_blend(Bench& bench) {
  for (Row row : {exact_blend_row(bench, exact_blend),
                  exact_blend_row(bench, "the same with -g max", {{"gradient", "max"}})}) {
    row.budget("kernels", 200).budget("launches", 20).budget("waits", 3);
    bench.report(row.aim("milliseconds", 1e3 * row.seconds, 3));
  }
}

void time_exact_blend_without_graphs(Bench& bench) {
  Row row = exact_blend_row(bench, concat(exact_blend, ", without graphs"));
  row.compared_with = exact_blend;
  bench.report(row);
}

/// fpie's two solvers. Only `grid` has tiles, and each of these fits 48 KB of shared memory.
void time_sweeps(Bench& bench, const std::string& method) {
  const Index side = megapixel_side(bench);
  const Options options{{"method", method}, {"iterations", bench.size(1000, 4)}};
  const BlendOnOmp omp(bench, seeded_blend("blob", side, side), options);
  const std::string name = "1000 sweeps of " + method;
  bench.report(omp.row(name));

  using Tile = std::pair<int, int>;
  std::vector<Tile> tiles{{16, 48}, {32, 48}, {64, 48}, {16, 112}, {32, 112}, {16, 176}};
  if (method != "grid") tiles = {{0, 0}};
  for (int block = 64; block <= bench.size(1024, 64); block *= 2) {
    for (const auto& [rows, columns] : tiles) {
      const std::string tile = rows > 0 ? concat(", tiles of ", rows, 'x', columns) : "";
      bench.report(omp.row(concat(name, ", blocks of ", block, tile),
                           {{"grid-x", rows}, {"grid-y", columns}}, block));
    }
  }
}

/// The wall-clock time of `weft poisson` on the files in the folder, and its report.
std::pair<double, Options> run_command(const test::Scratch& folder, const std::string& backend) {
  const Words command =
      Words{program_path().parent_path() / "weft"} +
      test::words(concat("poisson -s source.png -m mask.png -t target.jpg --report report.json -o ",
                         backend, ".png -b ", backend));
  test::Outcome outcome;
  const double seconds =
      bench::seconds_of([&] { outcome = test::Process(command, folder.path()).wait(); });
  if (outcome.status != 0) throw Error(concat("weft poisson -b ", backend, ": ", outcome.err));
  return {seconds, formats::parse_attributes(test::read_text(folder / "report.json"))};
}

/// Whole commands, from the start of the process, show whether `auto` takes the faster backend.
void time_commands(Bench& bench) {
  for (const Index side : {bench.size(400, 12), megapixel_side(bench), bench.size(2800, 30)}) {
    const test::Scratch folder;
    const test::Blend blend = seeded_blend("blob", side, side);
    io::write(folder / "source.png", PortKind::image, {test::Packed(blend.source).tensor()});
    io::write(folder / "target.jpg", PortKind::image, {test::Packed(blend.target).tensor()});
    io::write(folder / "mask.png", PortKind::image,
              {test::Packed(blend.mask.value_or(test::Raster())).tensor()});

    const Timing omp{run_command(folder, "omp").first};
    const auto [seconds, report] = run_command(folder, bench.backend());
    const auto [auto_seconds, auto_report] = run_command(folder, "auto");
    const Options& metrics = *find_item<Options>(report, "metrics");
    const Timing gpu{.seconds = seconds,
                     .device_seconds = number_in(metrics, "device_seconds"),
                     .metrics = {{"nodes", number_in(metrics, "nodes")},
                                 {"iterations", number_in(metrics, "iterations")}}};
    Row row = make_row(concat("the command on PNG and JPEG files of ", side, 'x', side), gpu, omp,
                       bytes_of_blend({}, gpu));
    row.figures = {{"auto_seconds", auto_seconds}};
    row.notes = {"auto takes " + *find_item<std::string>(auto_report, "backend")};
    const auto result = [&](const std::string& backend) {
      return io::read(folder / (backend + ".png"), PortKind::image);
    };
    bench.report(
        row.tolerance("difference", largest_difference(result(bench.backend()), result("omp")), 0));
  }
}

const Registration poisson_rows(
    {{"agreement", "poisson", compare_blends},
     {"budgets", "poisson", time_exact_blend},
     {"sweeps", "equ", [](Bench& bench) { time_sweeps(bench, "equ"); }},
     {"sweeps", "grid", [](Bench& bench) { time_sweeps(bench, "grid"); }},
     {"tuning", "poisson without graphs", time_exact_blend_without_graphs, {"WEFT_NO_GRAPHS=1"}},
     {"tuning", "whole commands", time_commands}});

}  // namespace
}  // namespace weft::trial
