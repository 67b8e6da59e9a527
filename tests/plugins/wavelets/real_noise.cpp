// What the denoiser makes of the noise that real data has.
#include <weft/options.hpp>

#include <cmath>
#include <numeric>

#include "check/support/runner.hpp"
#include "support/command_fixture.hpp"
#include "support/memory_checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

double unit_noise(Random& random) {
  return 2 * (random.real() + random.real() + random.real() - 1.5);
}

double photon_count(Random& random, double mean) {
  int count = 0;
  double product = random.real();
  for (; product > std::exp(-mean); ++count) product *= random.real();
  return count;
}

Array changed(Array array, const std::function<double(double, Index)>& change) {
  for (Index i = 0; double& value : array.values) value = change(value, i++);
  return array;
}

/// A disc on a slope, with values from 1 to 12.
Array disc_on_slope(const Shape& shape) {
  const Index channels = shape.size() == 3 ? shape[2] : 1;
  return changed(Array(shape), [&](double, Index i) {
    const auto [y, x] = std::div(i / channels, shape[1]);
    return 1 + 0.05 * static_cast<double>(y) + (std::hypot(x - 30, y - 33) < 18 ? 7 : 0);
  });
}

double rms_error(const Array& found, const Array& truth) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.values.size(); ++i)
    sum += std::pow(found.values[i] - truth.values[i], 2);
  return std::sqrt(sum / static_cast<double>(truth.values.size()));
}

Array denoised(const Array& noisy, Options options) {
  options.insert(options.begin(),
                 {{"method", "best"}, {"axes", noisy.shape.size() > 1 ? "0,1" : "0"}});
  return Runner()("denoise", {noisy.tensor()}, options).array;
}

}  // namespace

TEST_SUITE_BEGIN("wavelets");

TEST_CASE("the best method beats the default, and a strength of 0 changes nothing") {
  Random random(90);
  for (const Shape& shape : {Shape{64, 61}, Shape{64, 61, 3}}) {
    const Array truth = disc_on_slope(shape);
    const Array noisy = changed(truth, [&](double x, Index) { return x + unit_noise(random); });
    CHECK(rms_error(denoised(noisy, {}), truth) <
          0.7 * rms_error(denoised(noisy, {{"method", "bayes"}}), truth));
    CHECK(max_difference(denoised(noisy, {{"strength", 0}}), noisy) < 1e-9);
  }
}

TEST_CASE("--luma 0 keeps the brightness, and --chroma 0 the colours") {
  Random random(91);
  const Array noisy = random_array(random, {20, 24, 3});
  const auto luma_of = [](const Array& picture) {
    return changed(picture, [&](double, Index i) {
      const double* pixel = &picture.values[i / 3 * 3];
      return (pixel[0] + pixel[1] + pixel[2]) / 3;
    });
  };
  const auto chroma_of = [&](const Array& picture) {
    return changed(luma_of(picture),
                   [&](double luma, Index i) { return picture.values[i] - luma; });
  };
  const Array first = denoised(noisy, {{"luma", 0}});
  CHECK(max_difference(luma_of(first), luma_of(noisy)) < 1e-9);
  CHECK(max_difference(chroma_of(first), chroma_of(noisy)) > 50);
  const Array second = denoised(noisy, {{"chroma", 0}});
  CHECK(max_difference(chroma_of(second), chroma_of(noisy)) < 1e-9);
  CHECK(max_difference(luma_of(second), luma_of(noisy)) > 50);
}

TEST_CASE("photon noise is removed better as such, and the light is kept") {
  Random random(92);
  const Array truth =
      changed(disc_on_slope({64, 64}), [](double x, Index) { return x * x / 2 + 1; });
  const Array counts = changed(truth, [&](double x, Index) { return photon_count(random, x); });
  const Array found = denoised(counts, {{"noise", "photon"}});
  CHECK(rms_error(found, truth) < 0.7 * rms_error(denoised(counts, {}), truth));
  double excess = 0;
  for (Index i = 0; i < 4096; ++i) excess += (found.values[i] - counts.values[i]) / 4096;
  CHECK(std::abs(excess) < 0.05);  // The algebraic inverse loses 0.25.
}

TEST_CASE("multiples of photon counts keep their light, and the gain is found") {
  Random random(97);
  const Array samples =
      changed(Array({96, 96}), [&](double, Index) { return 16 * photon_count(random, 3.5); });
  const TransformOutput found = Runner()("denoise", {samples.tensor()}, {{"noise", "photon"}});
  CHECK(std::abs(found.progress.metric("gain") - 16) < 2);
  CHECK(std::abs(std::reduce(found.array.values.begin(), found.array.values.end()) /
                     std::reduce(samples.values.begin(), samples.values.end()) -
                 1) < 0.015);
  CHECK(max_difference(denoised(samples, {{"noise", "photon"}, {"strength", 0}}), samples) < 1e-9);
  CHECK(message_of<InputError>([&] { denoised(samples, {{"noise", "photon"}, {"offset", 50}}); }) ==
        Containing{"--offset"});
}

TEST_CASE("a bad pixel's huge or missing deviation does not harm the rest, at any scale") {
  Random random(98);
  const Array truth = disc_on_slope({64, 64});
  const Array noisy = changed(truth, [&](double x, Index) { return x + unit_noise(random); });
  const auto error_with = [&](const char* method, double flag, double scale) {
    const Array input = changed(noisy, [&](double x, Index) { return scale * x; });
    const Array map = changed(truth, [&](double, Index i) { return i == 1000 ? flag : scale; });
    const auto denoise = registry().create("denoise", {{"method", method}});
    denoise->port("input") = input.tensor();
    denoise->port("noise-map") = map.tensor();
    denoise->run();
    return rms_error(
        changed(Array(denoise->port("output")), [&](double x, Index) { return x / scale; }), truth);
  };
  for (const char* method : {"bayes", "best"}) {
    const double plain = error_with(method, 1, 1);
    CHECK(error_with(method, 1e30, 1) < 1.1 * plain);
    CHECK(error_with(method, std::nan(""), 1e200) < 1.1 * plain);
  }
}

TEST_CASE("the noise is measured between loud tones, and on a short axis") {
  Random random(99);
  const auto sigma_of = [](const Array& noisy, const char* axes) {
    return Runner()("denoise", {noisy.tensor()}, {{"method", "best"}, {"axes", axes}})
        .progress.metric("sigma");
  };
  const Array tone = changed(Array({8000}), [&](double, Index n) {
    return 200 * std::sin(1.3 * static_cast<double>(n)) + unit_noise(random);
  });
  CHECK(std::abs(sigma_of(tone, "0") - 1) < 0.2);
  const Array stack =
      changed(Array({5, 32, 33}), [&](double, Index) { return unit_noise(random); });
  CHECK(std::abs(sigma_of(stack, "0,1,2") - 1) < 0.1);
  CHECK((Runner()("denoise", {stack.tensor()}, {{"method", "best"}}).array ==
         denoised(stack, {{"axes", "1,2"}})));
}

TEST_CASE("a map of the noise helps where the noise varies") {
  Random random(93);
  const Array truth = disc_on_slope({64, 64});
  const Array map = changed(truth, [](double, Index i) { return i % 64 < 40 ? 0.1 : 2; });
  const Array noisy =
      changed(truth, [&](double x, Index i) { return x + map.values[i] * unit_noise(random); });
  const auto bind = [&](Operation& denoise) {
    denoise.port("input") = noisy.tensor();
    denoise.port("noise-map") = map.tensor();
  };
  const auto denoise = registry().create("denoise", {{"method", "best"}});
  bind(*denoise);
  denoise->run();
  CHECK(rms_error(Array(denoise->port("output")), truth) <
        0.5 * rms_error(denoised(noisy, {}), truth));
  MemoryTrial("wavelets", "denoise", {{"method", "best"}}, bind).check_estimate();
}

TEST_CASE("hiss under a tone is removed as coloured noise") {
  Random random(94);
  const Array truth = changed(Array({8192}), [](double, Index n) {
    return n / 1024 % 3 == 0 ? std::sin(0.11 * static_cast<double>(n)) : 0;
  });
  double last = 0;
  const Array noisy = changed(truth, [&](double x, Index) {
    const double earlier = std::exchange(last, 0.1 * unit_noise(random));
    return x + last - earlier;
  });
  const Options bayes{{"method", "bayes"}};
  CHECK(rms_error(denoised(noisy, {{"method", "bayes"}, {"noise", "coloured"}}), truth) <
        0.5 * rms_error(denoised(noisy, bayes), truth));
}

TEST_CASE("--fill-holes continues stripes through a hole") {
  const Array truth = changed(Array({32, 32}), [](double, Index i) {
    const auto [y, x] = std::div(i, Index{32});
    return std::sin(0.5 * static_cast<double>(x) + 0.2 * static_cast<double>(y));
  });
  const Array holed = changed(truth, [](double x, Index i) {
    return std::abs(i / 32 - 15) < 2 && std::abs(i % 32 - 15) < 5 ? std::nan("") : x;
  });
  CHECK(max_difference(denoised(holed, {{"fill-holes", true}, {"sigma", 0}}), truth) < 0.15);
  CHECK(std::isnan(denoised(holed, {}).values[15 * 32 + 15]));

  const Array flat = changed(holed, [](double x, Index) { return 0 * x + 7; });
  CHECK(std::abs(denoised(flat, {{"fill-holes", true}}).values[15 * 32 + 15] - 7) < 1e-6);
  const Array empty = changed(flat, [](double, Index) { return std::nan(""); });
  CHECK(message_of<InputError>([&] { denoised(empty, {{"fill-holes", true}}); }) ==
        Containing{"all holes"});
}

TEST_CASE("the estimate of the best method's memory covers its peak, and is close to it") {
  Random random(95);
  for (const Shape& shape : {Shape{900}, Shape{40, 50}, Shape{20, 24, 3}}) {
    const Array noisy = random_array(random, shape);
    for (const char* noise : {"white", "photon", "coloured"}) {
      const Options options{
          {"method", "best"}, {"noise", noise}, {"axes", shape.size() > 1 ? "0,1" : "0"}};
      INFO(join(shape, "x"), ' ', to_string(options));
      MemoryTrial("wavelets", "denoise", options, [&](Operation& denoise) {
        denoise.port("input") = noisy.tensor();
      }).check_estimate();
    }
  }
}

TEST_CASE("a large picture, which is denoised in strips, gets the bits of its transform") {
  Random random(96);
  std::vector<float> noisy(Index{1024} * 1030);
  for (float& value : noisy) value = static_cast<float>(unit_noise(random));
  const Tensor picture(noisy.data(), {1030, 1024});
  const Options options{
      {"wavelet", "db2"}, {"levels", 2}, {"method", "visu"}, {"threshold", "hard"}, {"sigma", 0.4}};
  const Runner run;
  TransformOutput bands = run("dwt", {picture}, {{"wavelet", "db2"}, {"levels", 2}});
  const double threshold = 0.4 * std::sqrt(2 * std::log(picture.size()));
  for (auto& [name, band] : bands.arrays) {
    for (double& value : band.values)
      value = name == "aa_2" || std::abs(value) >= threshold ? value : 0;
  }
  const TransformOutput found = run("denoise", {picture}, options);
  CHECK((found.array == run("idwt", bands.as_input(), {{"precision", "float32"}}).array));
  CHECK(found.progress.metric("memory") <
        1.7 * sizeof(float) * static_cast<double>(picture.size()));
}

TEST_CASE_FIXTURE(CommandFixture, "denoising options that do not go together are refused") {
  const std::string denoise = "denoise -i t.png -o o.png ";
  CHECK(refusal(denoise + "--method best --shifts 1") == Containing{"--shifts"});
  CHECK(refusal(denoise + "--gain 2") == Containing{"--noise photon"});
  CHECK(refusal(denoise + "--noise coloured --sigma 2") == Containing{"--sigma"});
  CHECK(refusal(denoise + "--transform starlet -w db2") == Containing{"--wavelet"});
  save(Raster(8, 8), folder / "map.png");
  CHECK(refusal(denoise + "--noise-map map.png") == Containing{"--noise-map is 8x8"});
}
