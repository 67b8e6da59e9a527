// `dwt`, `idwt` and `denoise` against their oracles and invariants.
#include <weft/options.hpp>

#include <algorithm>
#include <cmath>

#include "check/case.hpp"
#include "wavelets/checks/trial.hpp"

namespace weft::conformance {
namespace {

using namespace test;
using oracle::Wavelet;

void expect_right(const Subject& subject, const WaveletTrial& trial) {
  const std::string fault = trial.find_fault(subject.runner());
  expect(fault.empty(), fault);
}

void expect_near(const Array& found, const Array& expected, double tolerance,
                 const std::string& what) {
  const double error = max_difference(found, expected);
  expect(error <= tolerance * expected.largest(), what, " is off by ", error);
}

Wavelet configured(Wavelet wavelet, int levels, std::vector<int> axes,
                   std::string mode = "symmetric") {
  wavelet.levels = levels;
  wavelet.axes = std::move(axes);
  wavelet.mode = std::move(mode);
  return wavelet;
}

/// Signals, images with and without channels, volumes, and batches of them. Some are shorter than a
/// filter.
std::vector<Shape> awkward_shapes(Random& random) {
  const auto side = [&](Index most) { return random.between(2, most); };
  return {{side(9)},
          {side(300)},
          {side(7), side(7)},
          {side(45), 64 + side(20)},
          {side(40), side(20), 3},
          {side(9), side(9), side(20)},
          {side(3), side(6), side(3), side(5)}};
}

void check_mode(const Subject& subject, const std::string& mode, int seed) {
  Random random(seed);
  for (const Shape& shape : awkward_shapes(random)) {
    for (const int taps : {2, 2 * static_cast<int>(random.between(2, shape.size() > 2 ? 4 : 9))}) {
      expect_right(subject,
                   WaveletTrial::random(random, shape,
                                        configured(Wavelet::random(random, taps), 1, {}, mode)));
    }
  }
  expect_right(subject,
               WaveletTrial::random(random, {30, 9},
                                    configured(Wavelet::random(random, 102), 1, {0}, mode)));
}

void check_int53(const Subject& subject) {
  Random random(53);
  for (const Shape& shape : awkward_shapes(random)) {
    WaveletTrial trial = WaveletTrial::random(random, shape, {});
    expect_right(subject, trial);
    // Sums wrap here, and the round trip must still be exact.
    for (double& value : trial.signal.values)
      value = static_cast<double>(random.between(INT32_MIN, INT32_MAX));
    const Runner run = subject.runner();
    const TransformOutput bands = run("dwt", {trial.signal.tensor()}, trial.wavelet.options());
    expect(run("idwt", bands.as_input()).array == trial.signal,
           "32-bit integers did not come back");
  }
}

/// The sides stay even for several levels, and cover whole and partial tiles.
void check_fused_haar(const Subject& subject) {
  Random random(2);
  for (const Shape& shape : std::vector<Shape>{{64, 160}, {36, 132}, {8, 24}, {2, 48, 16}}) {
    const int last = static_cast<int>(shape.size()) - 1;
    for (const weft_dtype dtype : {dtype_of<float>(), dtype_of<double>()}) {
      WaveletTrial trial = WaveletTrial::random(
          random, shape, configured(Wavelet::random(random, 2), 1, {last - 1, last}));
      trial.dtype = dtype;
      if (dtype.bits == 32) trial.wavelet.levels = shape[last] > 100 ? 6 : 3;
      expect_right(subject, trial);
    }
  }
}

void check_same_bits(const Subject& subject) {
  const Runner serial = subject.serial_runner();
  Random random(3);
  for (const Shape& shape : std::vector<Shape>{{3001}, {96, 75}, {64, 64}, {12, 13, 14}}) {
    const TypedArray signal(random_array(random, shape), dtype_of<float>());
    for (const char* wavelet : {"haar", "bior4.4"}) {
      const Options options{
          {"wavelet", wavelet}, {"levels", 3}, {"mode", wavelet_modes[random.between(0, 8)]}};
      const TransformOutput bands = serial("dwt", {signal.tensor()}, options, "packed");
      expect(subject.runner()("dwt", {signal.tensor()}, options, "packed").array == bands.array,
             "dwt differs from serial's on ", join(shape, "x"), ' ', to_string(options));
      const Options single{{"precision", "float32"}};
      expect(subject.runner()("idwt", bands.as_input(), single).array ==
                 serial("idwt", bands.as_input(), single).array,
             "idwt differs from serial's on ", join(shape, "x"), ' ', to_string(options));
    }
  }
}

void check_variants(const Subject& subject) {
  const Runner run = subject.runner();
  Random random(4);
  for (const Shape& shape : std::vector<Shape>{{40, 72}, {37, 35, 3}}) {
    const TypedArray image(random_array(random, shape), dtype_of<float>());
    Options options{{"axes", "0,1"},
                    {"levels", 3},
                    {"mode", shape.size() == 2 ? "symmetric" : "antisymmetric"}};
    const Array fused = run("dwt", {image.tensor()}, options, "packed").array;
    for (const char* variant : {"row-column", "transposed", "reordered", "blocked", "tiled"}) {
      options.emplace_back("variant", variant);
      try {
        expect(run("dwt", {image.tensor()}, options, "packed").array == fused, variant,
               " differs from fused");
      } catch (const InputError& refusal) {  // Every backend must have row-column.
        expect(variant != std::string("row-column") &&
                   std::string(refusal.what()).starts_with("this backend has no"),
               refusal.what());
      }
    }
  }
}

/// Steps with noise on them.
Array noisy_steps(Random& random, const Shape& shape) {
  Array array(shape);
  for (Index i = 0; double& value : array.values)
    value = (i++ % shape.back() / 7 % 2 == 0 ? 1 : 9) + random.real();
  return array;
}

void check_shrinkage(const Subject& subject) {
  Random random(5);
  int turn = 0;
  for (const Shape& shape : std::vector<Shape>{{501}, {45, 62}, {12, 11, 30}}) {
    const Array noisy = noisy_steps(random, shape);
    std::vector<int> axes{0, 1, 2};
    axes.resize(shape.size());
    for (const char* method : {"bayes", "visu"}) {
      const char* threshold = std::array{"soft", "hard", "garrote"}.at(turn++ % 3);
      const Wavelet wavelet = configured(Wavelet::db2(), 2, axes, "periodization");
      const Options options{{"wavelet", "db2"},
                            {"mode", wavelet.mode},
                            {"levels", 2},
                            {"method", method},
                            {"threshold", threshold}};
      expect_near(subject.runner()("denoise", {noisy.tensor()}, options).array,
                  oracle::denoise(noisy, wavelet, method, threshold), 1e-11, to_string(options));
    }
  }
}

void check_batch(const Subject& subject) {
  Random random(9);
  Array rows = noisy_steps(random, {37, 45});
  const Wavelet wavelet = configured(Wavelet::db2(), 2, {0});
  Array expected(rows.shape);
  for (Index row = 0; row < 37; ++row) {
    const std::span signal(&rows.values[row * 45], 45);
    for (double& value : signal) value *= static_cast<double>(1 + row % 5);
    const Array alone =
        oracle::denoise(Array(Tensor(signal.data(), {45})), wavelet, "bayes", "soft");
    std::ranges::copy(alone.values, &expected.values[row * 45]);
  }
  const Runner run = subject.runner();
  expect_near(
      run("denoise", {rows.tensor()}, {{"wavelet", "db2"}, {"levels", 2}, {"axes", "1"}}).array,
      expected, 1e-11, "a batch of rows");

  rows.values[100] = std::nan("");
  const Tensor columns(rows.values.data(), {45, 37}, {1, 45});
  for (const Options& options :
       {Options{{"axes", "0"}, {"shifts", 1}}, {{"axes", "0"}, {"keep", 0.3}}}) {
    expect_near(run("denoise", {columns}, options).array,
                subject.serial_runner()("denoise", {columns}, options).array, 1e-11,
                "a batch of columns with " + to_string(options));
  }
}

void check_cycle_spinning(const Subject& subject) {
  Random random(6);
  const Array noisy = noisy_steps(random, {16, 30});
  Array mean(noisy.shape);
  for (const auto& [down, along] : {std::pair{0, 0}, {0, 1}, {1, 0}, {1, 1}}) {
    const Array shifted = oracle::rolled(oracle::rolled(noisy, 0, down), 1, along);
    const Array shrunk =
        oracle::denoise(shifted, configured(Wavelet::haar(), 1, {0, 1}), "bayes", "soft");
    const Array back = oracle::rolled(oracle::rolled(shrunk, 0, -down), 1, -along);
    for (std::size_t i = 0; i < mean.values.size(); ++i) mean.values[i] += back.values[i] / 4;
  }
  expect_near(subject.runner()("denoise", {noisy.tensor()}, {{"shifts", 1}}).array, mean, 1e-11,
              "the mean");
}

void check_scale_and_holes(const Subject& subject) {
  const Runner run = subject.runner();
  Random random(7);
  Array noisy = noisy_steps(random, {48, 50});
  const Options options{{"wavelet", "db2"}, {"levels", 2}};
  const auto denoised = [&](double scale) {
    Array scaled = noisy;
    for (double& value : scaled.values) value *= scale;
    Array result = run("denoise", {TypedArray(scaled, dtype_of<float>()).tensor()}, options).array;
    for (double& value : result.values) value /= scale;
    return result;
  };
  Array expected = denoised(1);
  expect(max_difference(expected, noisy) > 0.1, "nothing was removed");
  for (const double scale : {0x1p-80, 0x1p70})
    expect_near(denoised(scale), expected, 1e-6, concat("at a scale of ", scale, " it"));
  noisy.values[1003] = expected.values[1003] = std::nan("");
  noisy.values[3] = expected.values[3] = HUGE_VAL;
  expect_near(denoised(1), expected, 0.1, "with a NaN and an infinity it");
}

void check_keep(const Subject& subject) {
  Random random(8);
  const Array noisy = noisy_steps(random, {32, 40});
  const Wavelet wavelet = configured(Wavelet::haar(), 3, {0, 1});
  Arrays bands = oracle::decompose(noisy, wavelet);
  std::vector<double> all = oracle::pack(bands, wavelet).values;
  std::ranges::sort(all, std::greater(), [](double c) { return std::abs(c); });
  double lost = 0;
  for (auto& [name, band] : bands) {
    for (double& c : band.values) {
      if (std::abs(c) < std::abs(all[127])) lost += std::pow(std::exchange(c, 0), 2);
    }
  }
  const TransformOutput kept =
      subject.runner()("denoise", {noisy.tensor()}, {{"keep", 0.1}, {"levels", 3}});
  expect_near(kept.array, oracle::reconstruct(bands, wavelet, noisy.shape), 1e-11,
              "the tenth that is kept");
  const auto [least, most] = std::ranges::minmax(noisy.values);
  const double psnr = 10 * std::log10(std::pow(most - least, 2) * 1280 / lost);  // By Parseval.
  expect(std::abs(kept.progress.metric("psnr") - psnr) < 1e-6, "the PSNR is not ", psnr);
  expect(kept.progress.metric("kept") == 0.1, "it reports ", kept.progress.metric("kept"), " kept");
}

Cases list_wavelet_cases() {
  Cases cases;
  for (int seed = 0; const std::string& mode : wavelet_modes) {
    cases.push_back(
        {"dwt", "there and back by direct convolution, " + mode,
         [mode, seed = ++seed](const Subject& subject) { check_mode(subject, mode, seed); }});
  }
  cases.insert(cases.end(),
               {{"dwt", "int53 is JPEG 2000's, and exact", check_int53},
                {"dwt", "several Haar levels at once", check_fused_haar},
                {"dwt", "the same bits as serial", check_same_bits},
                {"dwt", "variants agree", check_variants},
                {"denoise", "BayesShrink and VisuShrink", check_shrinkage},
                {"denoise", "a batch of short signals", check_batch},
                {"denoise", "cycle spinning", check_cycle_spinning},
                {"denoise", "scale does not matter, and a NaN stays one", check_scale_and_holes},
                {"denoise", "keeping the largest", check_keep}});
  return cases;
}

const Registration wavelet_cases(list_wavelet_cases());

}  // namespace
}  // namespace weft::conformance
