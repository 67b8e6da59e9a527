// Poisson editing beside its peers, in one run. Prints Markdown tables.
//
//   weft-bench-poisson [THREADS [FPIE]]
#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/baseline.hpp"
#include "bench/limits.hpp"
#include "bench/measure.hpp"
#include "bench/peers.hpp"
#include "bench/table.hpp"
#include "check/support/process.hpp"
#include "poisson/checks/oracle.hpp"
#include "support/paths.hpp"
#include "support/raster_files.hpp"

namespace weft::bench {
namespace {

using test::Packed;
using test::Raster;

/// The two sample photos, enlarged, and a mask that just fills a box in their middle.
Scene make_scene(Index size, Index width, Index height, double waviness) {
  const auto radius = [&](double angle) {
    return 1 + waviness * (2 * std::sin(3 * angle) + std::cos(7 * angle));
  };
  std::vector<double> xs;
  std::vector<double> ys;
  for (int step = 0; step < 100'000; ++step) {
    const double angle = 2 * std::numbers::pi * step / 100'000;
    xs.push_back(radius(angle) * std::cos(angle));
    ys.push_back(radius(angle) * std::sin(angle));
  }
  const auto across = std::ranges::minmax(xs);
  const auto down = std::ranges::minmax(ys);
  const auto position = [&](Index pixel, Index pixels, auto extent) {
    const Index in_box = pixel - (size - pixels) / 2;
    return std::lerp(extent.min, extent.max,
                     (static_cast<double>(in_box) + 0.5) / static_cast<double>(pixels));
  };
  Raster mask(size, size);
  mask.paint([&](Index column, Index row, Index) {
    const double x = position(column, width, across);
    const double y = position(row, height, down);
    return std::hypot(x, y) < radius(std::atan2(y, x)) ? 255 : 0;
  });
  const std::filesystem::path images = paths::source + "/configs/images";
  return {enlarge(test::load(images / "cat.jpg"), size), mask,
          enlarge(test::load(images / "coffee.jpg"), size), static_cast<double>(width * height)};
}

/// cv::seamlessClone takes Fourier transforms of the mask's box less one, and up to 30 times as
/// long when a side has a large prime factor. 1200 by 1152 is the best case for it.
Scene make_blob(double scale = 1) {
  return make_scene(std::lround(1400 * scale), std::lround(1201 * scale), std::lround(1153 * scale),
                    0.047);
}

Scene make_disc() { return make_scene(1400, 1129, 1129, 0); }

std::string pixels_of(const Scene& scene) {
  return std::to_string(std::ranges::count(scene.mask.samples, 255));
}

/// Weft on one scene, from arrays in memory to an array in memory.
class Blender {
 public:
  Blender(const Scene& scene, int threads, Options options = {})
      : source_(scene.source),
        mask_(scene.mask),
        target_(scene.target),
        options_(std::move(options)),
        threads_(threads) {}

  /// Times a new operation, which also pays for getting its memory from the system.
  double first_run() {
    solver_.reset();
    const double before = resident_bytes();
    const double seconds = seconds_of([&] {
      solver_ = test::registry().create<Solver>(
          "poisson", options_,
          {.backend = "omp", .threads = threads_, .log = [](LogLevel, const std::string&) {}});
      solver_->port("source") = source_.tensor();
      solver_->port("mask") = mask_.tensor();
      solver_->port("target") = target_.tensor();
      solver_->run();
    });
    bytes_ = resident_bytes() - before;
    return seconds;
  }

  double next_run() {
    return seconds_of([&] { last_ = solver_->run(); });
  }

  /// The last of the next runs. The counts are for a pixel, channel and iteration on the finest
  /// level, as reduced_system.hpp has them, and half as much again for the coarse levels. An
  /// operation on doubles counts twice.
  [[nodiscard]] Counted counted(double seconds) const {
    const double work = 1.5 * 3 * last_.metric("unknowns") * last_.metric("iterations");
    return {concat("Its ", last_.metric("iterations"), " iterations, with memory reused"), seconds,
            48 * work, 45 * work};
  }

  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] Raster picture() const { return Raster(solver_->port("output")); }

 private:
  Packed source_, mask_, target_;
  Options options_;
  int threads_;
  std::unique_ptr<Solver> solver_;
  Progress last_;
  double bytes_ = 0;
};

// The contenders take turns, so that a slow spell of the machine affects all of them alike.

void bench_exact_blend(const std::string& gradient, int threads, const std::string& fpie_program) {
  const bool mixes = gradient == "max";
  const int target_ratio = mixes ? 10 : 20;
  const Scene scene = make_blob();
  const Raster exact =
      oracle::solve_directly({scene.source, scene.mask, scene.target, {}, {}, gradient});
  Blender weft(scene, threads, {{"gradient", gradient}});
  Timed clone;
  std::vector<double> first;
  std::vector<double> next;
  std::vector<double> clones;
  for (int round = 0; round < 9; ++round) {
    clone = seamless_clone(scene, mixes, threads);
    clones.push_back(clone.seconds);
    first.push_back(weft.first_run());
    next.push_back(weft.next_run());
  }
  clone.seconds = median(clones);

  print_header(
      concat("A blob of ", pixels_of(scene), " pixels in a 1400x1400 photo, -g ", gradient),
      "Solver", "Seconds", "Times Weft's first run", "Worst pixel, levels", "Target");
  const auto print = [&](const Timed& run, const std::string& target = "") {
    print_row(run.name, run.seconds, run.seconds / median(first),
              max_difference(run.picture, exact), target);
  };
  print({"Weft, first run", median(first), weft.picture()},
        verdict(max_difference(weft.picture(), exact) <= 1, "within 1 level"));
  print({"Weft, memory reused", median(next), weft.picture()});
  print(clone, verdict(clone.seconds >= target_ratio * median(first),
                       concat("at least ", target_ratio, 'x')));
  if (mixes) return print_against_limits({weft.counted(median(next))}, threads);
  try {
    if (fpie_program.empty()) throw Error("not installed");
    print(fpie(scene, threads, fpie_program));
  } catch (const Error& failure) {
    print_row("fpie", concat("skipped: ", failure.what()), "", "", "");
  }
}

void bench_sweeps(int threads) {
  constexpr Index sweeps = 5000;
  const Scene scene = make_disc();
  Blender equ(scene, threads, {{"method", "equ"}, {"iterations", sweeps}});
  Blender grid(scene, threads, {{"method", "grid"}, {"iterations", sweeps}});
  std::vector<double> plain_times;
  std::vector<double> equ_times;
  std::vector<double> grid_times;
  for (int round = 0; round < 3; ++round) {
    PlainSweeps plain(scene.source, scene.mask, scene.target);
    plain_times.push_back(seconds_of([&] { plain.sweep(sweeps, threads); }));
    equ_times.push_back(equ.first_run());
    grid_times.push_back(grid.first_run());
    if (max_difference(plain.picture(), equ.picture()) > 1) {
      throw Error("the plain loop and equ disagree, so their times cannot be compared");
    }
  }

  print_header(concat(sweeps, " sweeps on a disc of ", pixels_of(scene), " pixels"), "Method",
               "Seconds", "Speed-up", "Bytes per pixel of the box", "Target");
  const double plain = median(plain_times);
  const auto print = [&](const char* name, const Blender& run, double seconds, double target) {
    print_row(name, seconds, plain / seconds, run.bytes() / scene.box_pixels,
              verdict(plain >= target * seconds, concat("at least ", target, 'x')));
  };
  print_row("plain OpenMP loop, without set-up", plain, 1, "", "");
  print("`equ`", equ, median(equ_times), 2);
  print("`grid`", grid, median(grid_times), 10);
  // An update takes four additions and a multiplication. Tiles keep most of its bytes in the cache.
  const double updates =
      3.0 * sweeps * static_cast<double>(std::ranges::count(scene.mask.samples, 255));
  print_against_limits({{"`grid`", median(grid_times), updates * 16 / 64, updates * 5}}, threads);
}

void bench_scaling(int threads) {
  const Scene small_scene = make_blob();
  const Scene large_scene = make_blob(std::sqrt(10));
  Blender small(small_scene, threads, {{"gradient", "max"}});
  Blender large(large_scene, threads, {{"gradient", "max"}});
  std::vector<double> small_times;
  std::vector<double> large_times;
  for (int round = 0; round < 9; ++round) {
    small_times.push_back(small.first_run());
    large_times.push_back(large.first_run());
  }

  print_header("Ten times the pixels, first runs with -g max", "Pixels", "Seconds", "Ratio",
               "Bytes per pixel of the box", "Target");
  const double ratio = median(large_times) / median(small_times);
  const double bytes = large.bytes() / large_scene.box_pixels;
  print_row(pixels_of(small_scene), median(small_times), 1, small.bytes() / small_scene.box_pixels,
            "");
  print_row(pixels_of(large_scene), median(large_times), ratio, bytes,
            verdict(ratio <= 12 && bytes <= 150, "at most 12x and 150 bytes"));
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  const int threads = argc > 1 ? std::stoi(argv[1]) : 2;
  const weft::Backend& backend = weft::test::registry().choose("poisson", "omp");
  std::cout << "Using " << threads << " threads of: " << weft::join(backend.probe().devices)
            << '\n';
  for (const char* gradient : {"src", "max"})
    weft::bench::bench_exact_blend(gradient, threads, argc > 2 ? argv[2] : "");
  weft::bench::bench_sweeps(threads);
  weft::bench::bench_scaling(threads);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
