// The options of `denoise` that go beyond scikit-image's, against an oracle and closed forms.
#include <weft/options.hpp>

#include <cmath>

#include "check/case.hpp"
#include "wavelets/checks/best_denoiser.hpp"

namespace weft::conformance {
namespace {

using namespace test;

/// A slope with a step in it, and uniform noise whose deviation is 1.
Array noisy_slope(Random& random, const Shape& shape) {
  Array array(shape);
  const Index width = array.tensor().stride(0);
  for (Index i = 0; double& value : array.values) {
    const Index y = i / width;
    const Index x = i++ % width;
    value = 0.2 * static_cast<double>(y) + (2 * y + x > 21 ? 9 : 0) + std::sqrt(12) * random.real();
  }
  return array;
}

void expect_within(double tolerance, const Array& found, const Array& expected,
                   const std::string& what) {
  const double error = max_difference(found, expected);
  expect(error <= tolerance, what, " is off by ", error);
}

void check_best(const Subject& subject) {
  Random random(80);
  for (const auto& [shape, levels] : {std::pair{Shape{72}, 2}, {{16, 20}, 2}, {{6, 8, 3}, 1}}) {
    const Array noisy = noisy_slope(random, shape);
    const Options options{{"method", "best"},
                          {"sigma", 0.5},
                          {"strength", 2},
                          {"levels", levels},
                          {"axes", shape.size() == 1 ? "0" : "0,1"}};
    expect_within(1e-4, subject.runner()("denoise", {noisy.tensor()}, options).array,
                  oracle::denoise_best(noisy, 1, levels), join(shape, "x"));
  }
}

void check_every_transform(const Subject& subject) {
  const Runner serial = subject.serial_runner();
  Random random(81);
  Array noisy = noisy_slope(random, {13, 18});
  for (int turn = 0; const char* transform : {"dwt", "swt", "dtcwt", "starlet", "wpt"}) {
    const Options options{{"transform", transform},
                          {"levels", 1},
                          {"method", std::array{"best", "visu", "bayes"}.at(turn % 3)},
                          {"noise", turn > 2 ? "coloured" : "white"}};
    if (++turn == 5) noisy.values[40] = std::nan("");
    expect_within(1e-10, subject.runner()("denoise", {noisy.tensor()}, options).array,
                  serial("denoise", {noisy.tensor()}, options).array, to_string(options));
  }
}

/// Makitalo and Foi's inverse of a count's own Anscombe transform, a = 2 sqrt(count + 3/8).
void check_photon_counts(const Subject& subject) {
  Array flat({8, 8});
  for (double& value : flat.values) value = 100 + 3 * 4;
  const Options options{{"noise", "photon"}, {"gain", 3}, {"offset", 100}};
  const Array found = subject.runner()("denoise", {flat.tensor()}, options).array;
  const double a = 2 * std::sqrt(4.375);
  const double root = std::sqrt(1.5);
  const double count = 4.25 + root / (4 * a) - 11 / (8 * a * a) + 5 * root / (8 * a * a * a);
  for (double& value : flat.values) value = 100 + 3 * count;
  expect_within(1e-10, found, flat, "a flat field");
}

void check_noise_map(const Subject& subject) {
  Random random(82);
  const Array noisy = noisy_slope(random, {10, 12});
  Array map(noisy.shape);
  for (double& value : map.values) value = 1.5;
  Options options{{"method", "best"}, {"levels", 2}};
  const Placement placement = subject.registry.place("denoise", subject.placement);
  const auto denoise = subject.registry.create("denoise", options, placement);
  denoise->port("input") = noisy.tensor();
  denoise->port("noise-map") = map.tensor();
  denoise->run();
  options.emplace_back("sigma", 1.5);
  expect_within(1e-10, whole_on_all(*placement.communicator, denoise->port("output")),
                subject.runner()("denoise", {noisy.tensor()}, options).array,
                "with a constant map it");
}

const Registration denoising_cases(
    {{"denoise", "the best method from its definition", check_best},
     {"denoise", "every transform gives what serial does", check_every_transform},
     {"denoise", "photon counts come back by the unbiased inverse", check_photon_counts},
     {"denoise", "a constant map of the noise is one sigma", check_noise_map}});

}  // namespace
}  // namespace weft::conformance
