// A GPU beside `omp` and beside a copy in its own memory, on generated input. It needs no OpenCV.
//
//   weft-bench-gpu [BACKEND [SIDE]]      A side makes it a short trial.
#include <weft/stopwatch.hpp>

#include <cmath>

#include "bench/noise.hpp"
#include "bench/table.hpp"
#include "flip/checks/simulation.hpp"
#include "poisson/checks/masks.hpp"

namespace weft::bench {
namespace {

using namespace test;

/// Bytes read and written in a second.
double copy_bandwidth(const std::string& backend, Index megabytes) {
  const Options size{{"megabytes", std::max<Index>(1, megabytes)}};
  return registry().create("_copy", size, {.backend = backend})->run().metric("bytes_per_second");
}

struct Timing {
  double whole = 0, kernels = 0;  // With and without the transfers.
  Raster picture;
  double unknowns = 0;
};

/// The median of runs that reuse their memory, after one to warm up.
Timing time_blend(const Blend& blend, const std::string& backend, const Options& options,
                  int runs) {
  const auto solver = registry().create(
      "poisson", options, {.backend = backend, .log = [](LogLevel, const std::string&) {}});
  const BoundBlend bound(blend, *solver);
  const Progress warm_up = solver->run();
  std::vector<double> whole;
  std::vector<double> kernels;
  for (int run = 0; run < runs; ++run) {
    const Stopwatch stopwatch;
    const Progress progress = solver->run();
    kernels.push_back(whole.emplace_back(stopwatch.seconds()));
    for (const Metric& metric : progress.metrics) {
      if (metric.name == "transfer_seconds") kernels.back() -= metric.value;
    }
  }
  return {median(whole), median(kernels), Raster(solver->port("output")),
          warm_up.metric("unknowns")};
}

void bench_poisson(const std::string& backend, Index side) {
  Random random(1);
  Blend blend = random_blend(random, "blob", side, side);
  const double bandwidth = copy_bandwidth(backend, side * side / 4000);
  std::cout << "A copy within the device's memory reads and writes " << bandwidth / 1e9
            << " GB/s.\n";

  const Index sweeps = side >= 1000 ? 5000 : 16;
  print_header(concat("A blob in ", side, 'x', side, " pixels of RGB on ", backend), "Work",
               "Unknowns", "Kernels, ms", "With transfers, ms", "`omp`, ms",
               "Speed-up with transfers", "Share of the copy's speed", "Aim on an H100");
  for (const std::string method : {"multigrid", "grid", "equ"}) {
    Options options{{"method", method}};
    const bool exact = method == "multigrid";
    if (!exact) options.emplace_back("iterations", sweeps);
    const Timing gpu = time_blend(blend, backend, options, exact ? 9 : 3);
    const Timing cpu = time_blend(blend, "omp", options, exact ? 9 : 1);
    if (max_difference(gpu.picture, cpu.picture) > 1) throw Error(method + " disagrees with omp");

    // A plain sweep must read u and f and write u: 12 bytes for each unknown and channel.
    const double share =
        12 * 3 * gpu.unknowns * static_cast<double>(sweeps) / gpu.kernels / bandwidth;
    std::string aim = exact ? verdict(gpu.kernels <= 3e-3, "3 ms") : "";
    if (method == "grid") aim = verdict(share >= 0.7, "70%");
    print_row(exact ? "exact blend" : concat(sweeps, " `", method, "` sweeps"),
              std::lround(gpu.unknowns), 1e3 * gpu.kernels, 1e3 * gpu.whole, 1e3 * cpu.whole,
              cpu.whole / gpu.whole, exact ? "" : concat(std::lround(100 * share), '%'), aim);
  }
}

void print_transform(const std::string& name, WarmedUpOperation& gpu, WarmedUpOperation& cpu,
                     double copy, bool has_aim) {
  std::vector<double> whole;
  std::vector<double> kernels;
  std::vector<double> omp;
  for (int run = 0; run < 9; ++run) {
    whole.push_back(gpu.seconds());
    kernels.push_back(whole.back() - gpu.last().metric("transfer_seconds"));
    omp.push_back(cpu.seconds());
  }
  const double copies = median(kernels) / copy;
  print_row(name, 1e3 * median(kernels), 1e3 * median(whole), 1e3 * median(omp), copies,
            has_aim ? verdict(copies <= 1.3, "1.3") : "");
}

void bench_wavelets(const std::string& backend, Index side) {
  const Noise image({side, side});
  const double copy =
      2 * static_cast<double>(image.bytes()) / copy_bandwidth(backend, image.bytes() / 1'000'000);
  print_header(
      concat("5 levels of ", side, 'x', side, " in float32, with periodization, on ", backend),
      "Work", "Kernels, ms", "With transfers, ms", "`omp`, ms", "Copies on the device", "Aim");
  for (const auto& [wavelet, variant] : std::vector<std::pair<std::string, std::string>>{
           {"haar", "fused"}, {"haar", "tiled"}, {"haar", "row-column"}, {"db4", "fused"}}) {
    Options options{{"wavelet", wavelet}, {"mode", "periodization"}, {"levels", 5}};
    WarmedUpOperation cpu("dwt", options, {image.tensor()}, {.backend = "omp"});
    options.emplace_back("variant", variant);
    WarmedUpOperation gpu("dwt", options, {image.tensor()}, {.backend = backend});
    WarmedUpOperation cpu_back("idwt", {}, gpu.output(), {.backend = "omp"});
    expect_close(cpu_back.output().tensor, image.tensor(), "dwt");
    const bool is_fused = variant == "fused";
    print_transform(concat("`dwt` ", wavelet, ", ", variant), gpu, cpu, copy,
                    is_fused && wavelet == "haar");
    if (!is_fused) continue;
    WarmedUpOperation gpu_back("idwt", {}, gpu.output(), {.backend = backend});
    expect_close(gpu_back.output().tensor, image.tensor(), "idwt");
    print_transform("`idwt` " + wavelet, gpu_back, cpu_back, copy, wavelet == "haar");
  }
}

/// Milliseconds of each stage in a sub-step, and then of all.
std::vector<Metric> time_drop(const std::string& backend, Index side, int frames) {
  Simulation drop({{.backend = backend}}, sphere_drop(side), {"mesh"});
  drop.run_to(frames);
  std::vector<Metric> stages;
  const auto per_substep = [&](double seconds) { return 1e3 * seconds / drop.total("substeps"); };
  for (const Metric& metric : drop.progress().metrics) {
    if (metric.name.ends_with("_seconds") && metric.name != "preview_seconds") {
      stages.push_back(
          {metric.name.substr(0, metric.name.rfind('_')), per_substep(drop.total(metric.name))});
    }
  }
  stages.push_back({"all but the mesh", per_substep(drop.seconds() - drop.total("mesh_seconds"))});
  return stages;
}

void bench_flip(const std::string& backend, Index side, int frames) {
  const auto gpu = time_drop(backend, side, frames);
  const auto omp = time_drop("omp", side, frames);
  const auto serial = time_drop("serial", side, frames);
  print_header(concat("The sphere drop at ", side, " cells a side: milliseconds in a sub-step"),
               "Stage", backend, "`omp`", "`serial`", "Aim on an H100");
  for (std::size_t i = 0; i < gpu.size(); ++i) {
    print_row(gpu[i].name, gpu[i].value, omp[i].value, serial[i].value,
              i + 1 == gpu.size() ? verdict(gpu[i].value <= 2, "2 ms") : "");
  }
}

/// Steps in a second, after a run to warm up.
double time_training(const std::string& backend, const std::string& environments_on,
                     Index environments) {
  const Options options{{"environment", "pong"},
                        {"environment-backend", environments_on},
                        {"environments", environments},
                        {"batch-size", 8 * environments},
                        {"total-steps", 32 * environments * (environments > 4 ? 8 : 1)}};
  const auto ppo = registry().create("ppo", options, {.backend = backend});
  ppo->run();
  return ppo->run().metric("steps_per_second");
}

void bench_ppo(const std::string& backend, const std::vector<Index>& sizes) {
  print_header("PPO on Pong's state, 32 steps and 4 minibatches: million steps in a second",
               "Environments", "On the GPU", "On `omp`", "Aim on an H100");
  for (const Index environments : sizes) {
    const double speed = time_training(backend, backend, environments);
    print_row(environments, speed / 1e6, time_training(backend, "omp", environments) / 1e6,
              environments == sizes.back() ? verdict(speed >= 1e7, "10") : "");
  }
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  const std::string backend = argc > 1 ? argv[1] : "cuda";
  try {
    const weft::Backend& chosen = weft::test::registry().choose("poisson", backend);
    std::cout << '\n' << weft::join(chosen.probe().devices, "\n") << '\n';
  } catch (const weft::Error& reason) {
    std::cout << "\nThe GPU rows are skipped: " << reason.what() << '\n';
    return 0;
  }
  weft::bench::bench_poisson(backend, argc > 2 ? std::stol(argv[2]) : 1470);
  weft::bench::bench_wavelets(backend, argc > 2 ? 32 : 8192);
  weft::bench::bench_flip(backend, argc > 2 ? 8 : 64, argc > 2 ? 1 : 60);
  weft::bench::bench_ppo(
      backend, argc > 2 ? std::vector<weft::Index>{1} : std::vector<weft::Index>{128, 2048, 32768});
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
