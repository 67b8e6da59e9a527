// The wavelet transforms beside a copy and beside their peers, in one run. Prints Markdown tables.
//
//   weft-bench-wavelets [THREADS [PYTHON]]
#include <cmath>
#include <cstdlib>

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

/// A transform and its inverse, with the most copies of the output that each may take.
struct Pairing {
  std::string operation, label;
  Shape shape;
  Options options;
  double most_copies = 0;  ///< 0 if there is no target.
  bool binds_inverse = true;
};

Index floats_in(const Data& data) {
  Index count = 0;
  for (const Tensor& array : data.tensors()) count += array.as_real().size();
  return count;
}

void bench_against_copy(const Pairing& work, const Placement& omp) {
  const Noise input(work.shape);
  WarmedUpOperation forward(work.operation, work.options, {input.tensor()}, omp);
  WarmedUpOperation inverse('i' + work.operation, {}, forward.output(), omp);
  expect_close(inverse.output().tensor, input.tensor(), work.operation);

  const Noise from({floats_in(forward.output())});
  const Noise to(from.tensor().shape());
  std::vector<Rival> rivals = copies(from.tensor(), to.tensor(), omp.threads);
  rivals.insert(rivals.begin(),
                {[&] { return forward.seconds(); }, [&] { return inverse.seconds(); }});
  const std::vector<double> times = medians_of(rivals, 21);
  const double copy = *std::min_element(times.begin() + 2, times.end());
  const double bound = work.binds_inverse ? std::max(times[0], times[1]) : times[0];
  print_row(concat('`', work.operation, "` ", join(work.shape, "x"), ' ', work.label), 1e3 * copy,
            1e3 * times[0], times[0] / copy, 1e3 * times[1], times[1] / copy,
            work.most_copies == 0 ? ""
                                  : verdict(bound <= work.most_copies * copy,
                                            concat(work.binds_inverse ? "both" : "forward",
                                                   " at most ", work.most_copies)));
}

void bench_against_copies(const Placement& omp, bool uses_avx512) {
  const double most = uses_avx512 ? 2 : 3;
  print_header(concat("Against the fastest copy of the bands, ", uses_avx512 ? "with" : "without",
                      " AVX-512"),
               "Work", "Copy, ms", "Forward, ms", "Copies", "Inverse, ms", "Copies", "Target");
  for (const std::string wavelet : {"haar", "db4", "bior4.4"}) {
    bench_against_copy({"dwt",
                        wavelet + " periodization",
                        {8192, 8192},
                        five_levels(wavelet, "periodization"),
                        wavelet == "haar" ? 1.5 : most},
                       omp);
  }
  bench_against_copy({"dwt", "db4 symmetric", {1 << 24}, five_levels("db4", "symmetric"), 2}, omp);
  bench_against_copy({"swt", "db2", {2048, 2048}, {{"wavelet", "db2"}, {"levels", 3}}}, omp);
  for (const char* operation : {"starlet", "dtcwt"})
    bench_against_copy({operation, "defaults", {2048, 2048}, {}, 3, false}, omp);
}

/// A processor with AVX-512 is timed again as one without.
void bench_instruction_sets(const Placement& omp) {
  const std::string processor = join(test::registry().choose("dwt", omp.backend).probe().devices);
  std::cout << "\nUsing " << omp.threads << " threads of: " << processor << '\n';
  const bool has_avx512 = processor.find("avx512") != std::string::npos;
  bench_against_copies(omp, has_avx512);
  if (!has_avx512) return;
  setenv("WEFT_SIMD", "avx2", 1);
  bench_against_copies(omp, false);
  unsetenv("WEFT_SIMD");
}

const std::string peers_script = paths::source + "/tests/bench/wavelet_peers.py";

struct Work {
  std::string operation;
  Shape shape;
  std::string wavelet, mode;
  double least_speed_up;
  int levels = 5;
};

void bench_against_peer(const Work& work, const Placement& omp, const std::string& python) {
  const Noise input(work.shape);
  const bool is_inverse = work.operation == "idwt";
  Options options;
  if (!work.wavelet.empty()) options = {{"wavelet", work.wavelet}, {"levels", work.levels}};
  if (!work.mode.empty()) options.emplace_back("mode", work.mode);
  std::optional<WarmedUpOperation> forward;
  if (is_inverse) forward.emplace("dwt", options, Data{input.tensor()}, omp);

  forget_peak();
  const double before = resident_bytes();
  WarmedUpOperation weft(work.operation, options,
                         forward ? forward->output() : Data{input.tensor()}, omp);
  const double grown = resident_bytes("VmHWM:") - before;
  const auto output = static_cast<double>(floats_in(weft.output()) * Index{sizeof(float)});
  const double extra = (grown - output) / (static_cast<double>(input.bytes()) + output);
  const double seconds = median_of(weft, 21);

  const test::Words command{python,       peers_script, work.operation,     join(work.shape, "x"),
                            work.wavelet, work.mode,    concat(work.levels)};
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
  bench_against_peer({"swt", {2048, 2048}, "db2", "", 15, 3}, omp, python);
  bench_against_peer({"denoise", {2048, 2048}, "", "", 10}, omp, python);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  const weft::Placement omp{.backend = "omp", .threads = argc > 1 ? std::stoi(argv[1]) : 2};
  weft::bench::bench_instruction_sets(omp);
  weft::bench::bench_against_peers(omp, argc > 2 ? argv[2] : "");
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
