// The wavelet transforms beside a copy and beside their peers, in one run. Prints Markdown tables.
//
//   weft-bench-wavelets [THREADS [PYTHON]]
#include <cmath>

#include "bench/limits.hpp"
#include "bench/noise.hpp"
#include "bench/table.hpp"
#include "check/support/process.hpp"
#include "support/paths.hpp"

namespace weft::bench {
namespace {

using Shape = std::vector<Index>;

double median_of(WarmedUpOperation& operation, int rounds) {
  return medians_of({[&] { return operation.seconds(); }}, rounds)[0];
}

Options five_levels(const std::string& wavelet, const std::string& mode) {
  return {{"wavelet", wavelet}, {"mode", mode}, {"levels", 5}};
}

void bench_against_copy(const Placement& omp) {
  const Noise image({8192, 8192});
  const Noise spare({8192, 8192});
  print_header("8192x8192 against the fastest copy of it", "Wavelet", "Copy, ms", "`dwt`, ms",
               "Copies", "`idwt`, ms", "Copies", "Target");
  for (const std::string wavelet : {"haar", "db4", "bior4.4"}) {
    WarmedUpOperation forward("dwt", five_levels(wavelet, "periodization"), {image.tensor()}, omp);
    WarmedUpOperation inverse("idwt", {}, forward.output(), omp);
    expect_close(inverse.output().tensor, image.tensor(), wavelet);
    std::vector<Rival> rivals = copies(image.tensor(), spare.tensor(), omp.threads);
    rivals.insert(rivals.begin(),
                  {[&] { return forward.seconds(); }, [&] { return inverse.seconds(); }});
    const std::vector<double> times = medians_of(rivals, 21);
    const double copy = *std::min_element(times.begin() + 2, times.end());
    const double most = wavelet == "haar" ? 1.5 : 3.2;
    print_row(wavelet, 1e3 * copy, 1e3 * times[0], times[0] / copy, 1e3 * times[1], times[1] / copy,
              verdict(std::max(times[0], times[1]) <= most * copy, concat("at most ", most)));
  }
}

const std::string peers_script = paths::source + "/tests/bench/wavelet_peers.py";

struct Work {
  std::string operation;
  Shape shape;
  std::string wavelet, mode;
  double least_speed_up;
};

void bench_against_peer(const Work& work, const Placement& omp, const std::string& python) {
  const Noise input(work.shape);
  const bool is_inverse = work.operation == "idwt";
  const Options options = work.wavelet.empty() ? Options() : five_levels(work.wavelet, work.mode);
  std::optional<WarmedUpOperation> forward;
  if (is_inverse) forward.emplace("dwt", options, Data{input.tensor()}, omp);

  forget_peak();
  const double before = resident_bytes();
  WarmedUpOperation weft(work.operation, options,
                         forward ? forward->output() : Data{input.tensor()}, omp);
  const double arrays = 2 * static_cast<double>(input.bytes());
  const double extra = (resident_bytes("VmHWM:") - before) / arrays - 0.5;
  const double seconds = median_of(weft, 21);

  const test::Words command{
      python, peers_script, work.operation, join(work.shape, "x"), work.wavelet, work.mode, "5"};
  const test::Outcome outcome =
      python.empty() ? test::Outcome{1} : test::Process(command, ".").wait();
  const double peer = outcome.status == 0 ? std::stod(outcome.out) : std::nan("");
  print_row(
      concat('`', work.operation, "` ", join(work.shape, "x"), ' ', work.wavelet, ' ', work.mode),
      1e3 * seconds, std::isnan(peer) ? "skipped" : concat(std::lround(1e3 * peer)), peer / seconds,
      std::isnan(peer) ? ""
                       : verdict(peer >= work.least_speed_up * seconds,
                                 concat("at least ", work.least_speed_up)),
      concat(std::lround(100 * extra), '%'), verdict(extra <= 0.35, "at most 35%"));
}

void bench_against_peers(const Placement& omp, const std::string& python) {
  print_header("Against PyWavelets, and `denoise` against scikit-image", "Work", "Weft, ms",
               "Peer, ms", "Speed-up", "Target", "Memory beyond input and output", "Target");
  for (const char* operation : {"dwt", "idwt"}) {
    bench_against_peer({operation, {4096, 4096}, "haar", "periodization", 80}, omp, python);
    bench_against_peer({operation, {4096, 4096}, "db4", "periodization", 40}, omp, python);
    bench_against_peer({operation, {4000, 3001}, "sym8", "symmetric", 15}, omp, python);
    bench_against_peer({operation, {1 << 24}, "db4", "symmetric", 5}, omp, python);
  }
  bench_against_peer({"denoise", {2048, 2048}, "", "", 10}, omp, python);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  const weft::Placement omp{.backend = "omp", .threads = argc > 1 ? std::stoi(argv[1]) : 2};
  const weft::Backend& backend = weft::test::registry().choose("dwt", omp.backend);
  std::cout << "\nUsing " << omp.threads << " threads of: " << weft::join(backend.probe().devices)
            << '\n';
  weft::bench::bench_against_copy(omp);
  weft::bench::bench_against_peers(omp, argc > 2 ? argv[2] : "");
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
