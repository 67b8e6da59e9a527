// The rows of the wavelet transforms and of `denoise`.
#include <weft/io/files.hpp>
#include <weft/io/run.hpp>

#include "bench/noise.hpp"
#include "bench/trial/bench.hpp"

namespace weft::trial {
namespace {

using bench::Noise;

Index haar_side(const Bench& bench) { return bench.size(8192, 64); }

Options five_levels(const std::string& wavelet) {
  return {{"wavelet", wavelet}, {"mode", "periodization"}, {"levels", 5}};
}

/// A transform must read its input once, and write about as much.
double bytes_of_transform(const Noise& signal) { return 2 * static_cast<double>(signal.bytes()); }

/// An operation that has been timed, and still holds its output.
struct Transformed {
  Transformed(const Bench& bench, std::unique_ptr<Operation> transform, const Data& input,
              bool stays_on_device = false)
      : operation(std::move(transform)) {
    operation->data("input") = input;
    operation->data("output").stays_on_device = stays_on_device;
    timing = bench.time_runs(*operation);
  }

  [[nodiscard]] const Data& output() const { return operation->data("output"); }

  std::unique_ptr<Operation> operation;
  Timing timing;
};

Row row_against_omp(const std::string& name, const Transformed& gpu, const Transformed& omp,
                    const Noise& signal, double tolerance = 0) {
  Row row = make_row(name, gpu.timing, omp.timing, bytes_of_transform(signal));
  return row.tolerance("difference", largest_difference(gpu.output(), omp.output()), tolerance);
}

void compare_one_way(Bench& bench, const std::string& operation, const std::string& name,
                     const Noise& signal, const Options& options, double tolerance) {
  const Transformed omp(bench, Bench::on_omp(operation, options), {signal.tensor()});
  const Transformed gpu(bench, bench.on_gpu(operation, options), {signal.tensor()});
  bench.report(row_against_omp(operation + " of " + name, gpu, omp, signal, tolerance));
}

void compare_both_ways(Bench& bench, const std::string& operation, const std::string& name,
                       const std::vector<Index>& shape, const Options& options) {
  const Noise signal(shape);
  const Transformed omp(bench, Bench::on_omp(operation, options), {signal.tensor()});
  const Transformed gpu(bench, bench.on_gpu(operation, options), {signal.tensor()});
  bench.report(row_against_omp(operation + " of " + name, gpu, omp, signal));
  const Transformed omp_back(bench, Bench::on_omp('i' + operation, {}), omp.output());
  const Transformed gpu_back(bench, bench.on_gpu('i' + operation, {}), omp.output());
  bench.report(row_against_omp('i' + operation + " of " + name, gpu_back, omp_back, signal));
}

void compare_transforms(Bench& bench) {
  const auto three_levels = [](const char* wavelet) {
    return Options{{"wavelet", wavelet}, {"levels", 3}};
  };
  compare_both_ways(bench, "dwt", "an image, haar", {bench.size(4128, 32), bench.size(4064, 32)},
                    five_levels("haar"));
  compare_both_ways(bench, "dwt", "an odd image, sym8", {bench.size(3001, 9), bench.size(4003, 11)},
                    three_levels("sym8"));
  compare_both_ways(bench, "dwt", "a signal, db4", {bench.size(16'000'001, 101)},
                    three_levels("db4"));
  compare_both_ways(bench, "dwt", "a volume, db2", std::vector<Index>(3, bench.size(201, 6)),
                    three_levels("db2"));
  const std::vector shape{bench.size(2047, 9), bench.size(2050, 10)};
  compare_both_ways(bench, "swt", "an image, db2", shape, three_levels("db2"));
  for (const char* operation : {"starlet", "dtcwt"})
    compare_both_ways(bench, operation, "an image", shape, {});

  const Noise image({bench.size(4096, 24), bench.size(4096, 24)});
  compare_one_way(bench, "denoise", "an image", image, {}, 1e-4);
  compare_one_way(bench, "denoise", "an image, best", Noise(shape), {{"method", "best"}}, 1e-4);
  compare_one_way(bench, "cwt", "a signal", Noise({bench.size(500'000, 40)}), {{"voices", 6}},
                  1e-4);
}

/// One image in the host's memory and in the device's, and its transforms on `omp`. An inverse
/// transform of noise makes both copies, since that is how an array comes to lie on the device.
struct SquareImage {
  SquareImage(const Bench& bench, const Options& transform)
      : noise({haar_side(bench), haar_side(bench)}),
        bands(bench, Bench::on_omp("dwt", transform), {noise.tensor()}),
        on_host(bench, Bench::on_omp("idwt", {}), bands.output()),
        on_device(bench, bench.on_gpu("idwt", {}), bands.output(), true),
        omp(bench, Bench::on_omp("dwt", transform), on_host.output()),
        copy_seconds(bytes_of_transform(noise) / bench.copy_bandwidth(noise.bytes())) {}

  /// A row for a transform within the device's memory. One more run brings its output to the host,
  /// to be compared.
  [[nodiscard]] Row row(const std::string& name, const Transformed& gpu,
                        const Transformed& on_omp) const {
    gpu.operation->data("output").stays_on_device = false;
    gpu.operation->run();
    Row row = row_against_omp(name, gpu, on_omp, noise);
    row.figures = {{"copies", row.device_seconds / copy_seconds}};
    return row;
  }

  Noise noise;
  Transformed bands, on_host, on_device, omp;
  double copy_seconds;
};

void time_haar(Bench& bench) {
  const Options haar = five_levels("haar");
  const SquareImage image(bench, haar);
  const Transformed from_host(bench, bench.on_gpu("dwt", haar), image.on_host.output());
  bench.report(
      row_against_omp("five levels of Haar, host arrays", from_host, image.omp, image.noise));

  const Transformed there(bench, bench.on_gpu("dwt", haar), image.on_device.output(), true);
  const Transformed back(bench, bench.on_gpu("idwt", {}), there.output(), true);
  const Transformed omp_back(bench, Bench::on_omp("idwt", {}), image.omp.output());
  const Row inverse = image.row("the inverse of those, device arrays", back, omp_back);
  for (Row row : {image.row("five levels of Haar, device arrays", there, image.omp), inverse}) {
    // The filter's taps and a few statistics may cross, but no array.
    row.budget("bytes_to_device", 1024).budget("bytes_to_host", 1024);
    bench.report(row.aim("copies on the device", value_of(row.figures, "copies"), 1.3));
  }
}

void time_variants(Bench& bench, const std::string& wavelet, const Words& variants) {
  Options options = five_levels(wavelet);
  const SquareImage image(bench, options);
  for (const std::string& variant : variants) {
    options.emplace_back("variant", variant);
    const Transformed gpu(bench, bench.on_gpu("dwt", options), image.on_device.output(), true);
    bench.report(image.row(concat(wavelet, ", ", variant, ", device arrays"), gpu, image.omp));
  }
}

constexpr const char* pipeline_config = R"(
[[step]]
name = "split"
operation = "dwt"
input = "input.npy"
wavelet = "db2"
levels = 3

[[step]]
name = "join"
operation = "idwt"
input = "@split"

[[step]]
name = "smooth"
operation = "denoise"
input = "@join"
)";

/// The sum over the steps, without the files. Each step gets its memory anew, as in a command.
Timing run_pipeline(const test::Scratch& folder, const std::string& backend) {
  const auto config = folder / (backend + ".toml");
  test::write_text(config, concat(pipeline_config, "output = \"", backend, ".npy\"\n"));
  Timing sum{.seconds = 0};
  for (const char* name :
       {"launches", "kernels", "waits", "bytes_to_device", "bytes_to_host", "device_seconds"})
    sum.usage.metrics.push_back({name});
  for (const io::Report& step : io::run_config(config, {{"backend", backend}})) {
    sum.seconds += step.seconds;
    for (Metric& count : sum.usage.metrics) count.value += value_of(step.metrics, count.name);
  }
  sum.device_seconds = sum.usage.metric("device_seconds");
  return sum;
}

void time_pipeline(Bench& bench) {
  const test::Scratch folder;
  const Noise image({bench.size(4096, 64), bench.size(4096, 64)});
  io::write(folder / "input.npy", PortKind::array, {image.tensor()});
  const auto second_run = [&](const std::string& backend) {
    run_pipeline(folder, backend);
    return run_pipeline(folder, backend);
  };
  Row row = make_row("a pipeline of dwt, idwt and denoise", second_run(bench.backend()),
                     second_run("omp"), 4 * bytes_of_transform(image));
  // Besides the last output, only the sums behind the thresholds may come back.
  row.budget("bytes_to_host", static_cast<double>(image.bytes() + (128 << 10)));
  const auto result = [&](const std::string& backend) {
    return io::read(folder / (backend + ".npy"), PortKind::array);
  };
  bench.report(row.tolerance("difference",
                             largest_difference(result(bench.backend()), result("omp")), 1e-4));
}

const Registration wavelet_rows(
    {{"agreement", "wavelets", compare_transforms},
     {"budgets", "wavelets", time_haar},
     {"budgets", "pipeline", time_pipeline},
     {"haar", "variants",
      [](Bench& bench) { time_variants(bench, "haar", {"fused", "tiled", "row-column"}); }},
     {"haar", "db4", [](Bench& bench) { time_variants(bench, "db4", {"fused"}); }}});

}  // namespace
}  // namespace weft::trial
