// The stationary, packet, starlet and other transforms against their oracles and invariants.
#include <weft/options.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "check/case.hpp"
#include "wavelets/checks/decomposition_trial.hpp"
#include "wavelets/checks/trial.hpp"

namespace weft::conformance {
namespace {

using namespace test;
using oracle::Wavelet;

constexpr weft_dtype in_single = dtype_of<float>();
constexpr weft_dtype in_double = dtype_of<double>();

void expect_all_right(const Subject& subject, Random& random,
                      const std::vector<DecompositionTrial>& trials) {
  for (const DecompositionTrial& trial : trials) {
    const std::string fault = trial.find_fault(subject.runner(), random);
    expect(fault.empty(), fault);
  }
}

Wavelet in_mode(Wavelet wavelet, const std::string& mode) {
  wavelet.mode = mode;
  return wavelet;
}

std::vector<Wavelet> random_filters(Random& random, int taps, const char* mode = "symmetric") {
  return {in_mode(Wavelet::random(random, taps), mode)};
}

std::vector<Wavelet> db2_and_haar(const char* first_mode = "smooth",
                                  const char* second_mode = "periodization") {
  return {in_mode(Wavelet::db2(), first_mode), in_mode(Wavelet::haar(), second_mode)};
}

void check_swt(const Subject& subject) {
  Random random(60);
  const auto filters = [&](int taps) { return random_filters(random, taps); };
  expect_all_right(
      subject, random,
      {{oracle::swt({{0}, filters(10), 2}), {3}},
       {oracle::swt({{0}, filters(4), 1}, 11, true), {4101}, in_single},
       {oracle::swt({{0}, filters(2), 2}), {3, 257}},
       {oracle::swt({{0, 1}, filters(6), 3}, 0, true, true), {9, 13}, in_single},
       {oracle::swt({{1, 0}, db2_and_haar(), 2}, 1), {7, 6, 3}, dtype_of<std::uint8_t>()},
       {oracle::swt({{1, 2}, filters(4), 2}), {2, 5, 7}, in_single, true, {2, 0, -1}},
       {oracle::swt({{2, 0}, filters(4), 1}), {5, 2, 3}},
       {oracle::swt({{0, 1, 2}, filters(4), 2}, 0, true), {3, 4, 5}}});
}

void check_starlet(const Subject& subject) {
  Random random(61);
  expect_all_right(
      subject, random,
      {{oracle::starlet({0}, 1, "reflect"), {2}},
       {oracle::starlet({0}, 9, "reflect"), {259, 3}},
       {oracle::starlet({0}, 2, "zero"), {4, 256}, in_single},
       {oracle::starlet({0, 1}, 4, "reflect"), {11, 19}, in_single},
       {oracle::starlet({0, 1}, 2, "zero"), {7, 5, 3}, dtype_of<std::uint8_t>()},
       {oracle::starlet({1, 2}, 3, "periodic"), {2, 5, 6}, in_double, true, {2, 0, 3, -1}},
       {oracle::starlet({0, 2}, 2, "constant"), {6, 2, 3}},
       {oracle::starlet({0, 1, 2}, 2, "symmetric"), {3, 4, 5}}});
}

/// The figures are those of Starck and Murtagh, for a deviation of 1.
void check_starlet_noise(const Subject& subject) {
  Random random(62);
  const auto figures = [&](const Array& noise, const Options& options) {
    return subject.runner()("starlet", {noise.tensor()}, options).progress;
  };
  for (const auto& [shape, published] :
       {std::pair{Shape{33}, std::array{0.7235, 0.2855, 0.1779, 0.1222, 0.0858}},
        {Shape{17, 17}, std::array{0.8908, 0.2007, 0.0855, 0.0412, 0.0204}}}) {
    const Progress found = figures(Array(shape), {{"levels", 5}, {"sigma", 2}});
    for (int level = 1; const double figure : published) {
      const double noise = found.metric(concat("noise_", level++)) / 2;
      expect(std::abs(noise - figure) < 1e-4, "a scale has the noise ", noise, ", not ", figure);
    }
  }
  Array noise({50, 51});
  for (double& value : noise.values) {
    for (int i = 0; i < 12; ++i) value += 7 * random.real();  // The deviation is 7.
  }
  const double sigma = figures(noise, {{"levels", 1}}).metric("sigma");
  expect(std::abs(sigma - 7) < 0.5, "it takes noise of 7 for ", sigma);
}

void check_dtcwt(const Subject& subject) {
  Random random(63);
  expect_all_right(
      subject, random,
      {{oracle::dtcwt({0}, 2, "near_sym_b", "qshift_d"), {3}},
       {oracle::dtcwt({0}, 5), {523, 2}},
       {oracle::dtcwt({0}, 2, "legall", "qshift_06"), {5, 256}, in_single},
       {oracle::dtcwt({1}, 3, "antonini"), {2, 24}},
       {oracle::dtcwt({0, 1}, 3), {21, 18}, in_single, false, {2, 0, 3, -1}},
       {oracle::dtcwt({0, 1}, 2, "near_sym_b", "qshift_d"), {6, 7, 3}, dtype_of<std::uint8_t>()},
       {oracle::dtcwt({1, 2}, 2, "antonini", "qshift_06"), {2, 8, 3}}});
}

/// The inverses of a 1 and of an i are a wavelet's two parts. Together they must have nearly no
/// negative frequencies, which fails if the trees are swapped at any level.
void check_one_sided_spectra(const Subject& subject) {
  constexpr Index n = 128;
  const Runner run = subject.runner();
  for (const char* qshift : {"qshift_06", "qshift_b", "qshift_d"}) {
    // Each row of the batch is for one part of one level, from level 2 on.
    TransformOutput bands =
        run("dtcwt", {Array({4, n}).tensor()}, {{"axes", 1}, {"levels", 3}, {"qshift", qshift}});
    for (int row = 0; row < 4; ++row) {
      Array& band = bands.arrays.at(concat("d_", 2 + row / 2));
      band.values[(2 * row + 1) * band.shape[1] + row % 2] = 1;
    }
    const std::vector<double> parts = run("idtcwt", bands.as_input()).array.values;
    for (const Index level : {2, 3}) {
      std::array<double, 2> energies{};
      for (Index k = 0; k < n; ++k) {
        double real = 0;
        double imaginary = 0;
        for (Index t = 0; t < n; ++t) {
          const double angle = 2 * std::numbers::pi * static_cast<double>(k * t) / n;
          const double a = parts[(2 * level - 4) * n + t];
          const double b = parts[(2 * level - 3) * n + t];
          real += a * std::cos(angle) + b * std::sin(angle);
          imaginary += b * std::cos(angle) - a * std::sin(angle);
        }
        energies.at(2 * k / n) += real * real + imaginary * imaginary;
      }
      expect(energies[1] < 0.02 * energies[0], "at level ", level, " of ", qshift,
             ", the two sides of the spectrum have ", energies[0], " and ", energies[1]);
    }
  }
}

double dot_product(const Array& a, const Array& b) {
  return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0);
}

/// The stripes rise to the right on a screen, where y counts downwards.
void check_directions(const Subject& subject) {
  constexpr Index side = 20;
  for (int degrees = 15; degrees < 180; degrees += 30) {
    const double angle = degrees * std::numbers::pi / 180;
    Array stripes({side, side});
    for (Index y = 0; y < side; ++y) {
      for (Index x = 0; x < side; ++x) {
        const double across =
            static_cast<double>(x) * std::sin(angle) + static_cast<double>(y) * std::cos(angle);
        stripes.values[y * side + x] = std::cos((degrees % 90 == 45 ? 1.5 : 1.2) * across);
      }
    }
    const Arrays bands = subject.runner()("dtcwt", {stripes.tensor()}, {{"levels", 2}}).arrays;
    const Array& own = bands.at(concat('d', degrees, "_2"));
    for (const auto& [name, band] : bands) {
      expect(&band == &own || dot_product(band, band) < dot_product(own, own) / 2, "stripes at ",
             degrees, " degrees show in ", name);
    }
  }
}

void check_wpt(const Subject& subject) {
  Random random(64);
  expect_all_right(
      subject, random,
      {{oracle::wpt({{0}, random_filters(random, 6, "periodization"), 3}), {37}, in_single},
       {oracle::wpt({{1}, random_filters(random, 4, "reflect"), 2}), {2, 3}, in_double, true},
       {oracle::wpt({{0, 1}, random_filters(random, 4), 2}), {9, 6}},
       {oracle::wpt({{1, 0}, db2_and_haar(), 1}), {5, 7, 3}},
       {oracle::wpt({{0, 1, 2}, random_filters(random, 2, "zero"), 1}), {3, 4, 5}}});
}

void check_best_basis(const Subject& subject) {
  Random random(65);
  const Runner run = subject.runner();
  for (const auto& [shape, how] : {std::pair<Shape, oracle::Separable>{
                                       {64}, {{0}, {in_mode(Wavelet::db2(), "periodization")}, 3}},
                                   {{12, 11}, {{0, 1}, db2_and_haar("zero"), 2}}}) {
    Array signal(shape);
    for (double i = 0; double& value : signal.values)
      value = std::sin(0.9 * i++) + random.real() / 5;
    signal.values[21] += 3;
    const oracle::Decomposition tree = oracle::wpt(how);
    Options options = tree.options;
    options.emplace_back("best-basis", true);
    TransformOutput found = run("wpt", {signal.tensor()}, options);
    const Arrays best = oracle::best_basis(signal, how);
    expect(best.size() > 1 && best.size() < tree.analyse(signal).size(), "the case is too easy");
    for (const auto& [name, node] : best) {
      expect(found.arrays.contains(name) && max_difference(found.arrays.at(name), node) < 1e-10,
             "the node ", name, " of the best basis is missing or wrong");
    }
    expect(found.arrays.size() == best.size(), "it has nodes that are not in the best basis");
    randomise(found, random);
    const double error =
        max_difference(run("iwpt", found.as_input()).array, tree.synthesise(found.arrays, shape));
    expect(error < 1e-9, "the inverse is off by ", error);
  }
}

void check_fsdwt(const Subject& subject) {
  Random random(66);
  expect_all_right(
      subject, random,
      {{oracle::fsdwt({{0, 1}, random_filters(random, 4), 0}, {2, 3}), {3, 21}, in_single},
       {oracle::fsdwt({{1, 0}, db2_and_haar(), 0}, {1, 3}), {13, 6, 2}, in_double, true},
       {oracle::fsdwt({{2, 0, 1}, random_filters(random, 2, "zero"), 0}, {2, 1, 0}), {5, 3, 7}}});
}

void check_mra(const Subject& subject) {
  Random random(67);
  expect_all_right(
      subject, random,
      {{oracle::mra(oracle::swt({{0}, random_filters(random, 6), 3}, 0, true)), {37}, in_single},
       {oracle::mra(oracle::swt({{1, 0}, db2_and_haar(), 1}, 0, true)), {3, 7}, in_double, true},
       {oracle::mra(oracle::dwt({{0, 1}, random_filters(random, 4), 2})),
        {9, 6},
        in_double,
        false,
        {2, 0, -1}}});
}

void check_each_axis(const Subject& subject) {
  Random random(68);
  expect_all_right(
      subject, random,
      {{oracle::dwt({{0, 1}, random_filters(random, 4), 2}), {9, 6}, in_single, true, {2, 0, -1}},
       {oracle::dwt({{0, 1}, db2_and_haar("reflect", "antisymmetric"), 2}), {3, 257}, in_single},
       {oracle::dwt({{2, 0}, db2_and_haar(), 2}), {11, 2, 7}, in_double, true},
       {oracle::dwt({{3, 0, 1, 2}, random_filters(random, 2, "periodic"), 1}), {3, 2, 4, 5}}});
}

/// With A for dwt and S for idwt,  <A x, c> = <x, A' c>  and  <S c, x> = <c, S' x>.
void check_adjoints(const Subject& subject) {
  Random random(69);
  const Runner run = subject.runner();
  for (int turn = 0; const std::string& mode : wavelet_modes) {
    const Shape shape = std::vector<Shape>{{3}, {11, 5}, {2, 14, 3}}.at(turn++ % 3);
    Wavelet wavelet = in_mode(Wavelet::random(random, turn % 2 == 0 ? 4 : 10), mode);
    wavelet.axes = shape.size() == 2 ? std::vector{0, 1} : std::vector{shape.size() == 1 ? 0 : 1};
    wavelet.levels = 2;
    const Array x = random_array(random, shape);
    for (const bool is_of_inverse : {false, true}) {
      Options options = wavelet.options();
      options.emplace_back("adjoint", is_of_inverse);
      const TransformOutput there = run("dwt", {x.tensor()}, options);
      TransformOutput c = there;
      randomise(c, random);
      double on_bands = 0;
      for (const auto& [name, band] : there.arrays)
        on_bands += dot_product(band, c.arrays.at(name));
      const double on_signal = dot_product(
          x, run("idwt", c.as_input(), {{"adjoint", !is_of_inverse}, {"inexact", true}}).array);
      expect(std::abs(on_bands - on_signal) < 1e-11 * std::abs(on_signal), "in the mode ", mode,
             ", the adjoint of ", is_of_inverse ? "idwt" : "dwt", " gives ", on_bands, " and ",
             on_signal);
    }
  }
}

void check_bits_of_decompositions(const Subject& subject) {
  const Runner serial = subject.serial_runner();
  Random random(70);
  for (const auto& [operation, shape, options] :
       std::vector<std::tuple<std::string, Shape, Options>>{
           {"swt", {301}, {{"wavelet", "db3"}}},
           {"swt", {12, 21}, {{"wavelet", "bior2.2"}, {"levels", 2}, {"norm", true}}},
           {"starlet", {13, 22}, {}},
           {"dtcwt", {301}, {}},
           {"dtcwt", {22, 17}, {{"levels", 3}}},
           {"wpt", {75}, {{"wavelet", "db2"}, {"levels", 2}}},
           {"dwt", {21, 10}, {{"wavelet", "db3"}, {"levels", 2}, {"adjoint", true}}}}) {
    const TypedArray signal(random_array(random, shape), in_single);
    const TransformOutput bands = serial(operation, {signal.tensor()}, options);
    const TransformOutput own = subject.runner()(operation, {signal.tensor()}, options);
    expect(own.arrays == bands.arrays && own.attributes == bands.attributes, operation,
           " differs from serial's on ", join(shape, "x"));
    Options back{{"precision", "float32"}};
    if (operation == "dwt") back.emplace_back("adjoint", true);
    expect(subject.runner()('i' + operation, bands.as_input(), back).array ==
               serial('i' + operation, bands.as_input(), back).array,
           'i', operation, " differs from serial's on ", join(shape, "x"));
  }
}

const Registration decomposition_cases(
    {{"swt", "there and back by direct convolution", check_swt},
     {"swt", "it and its relatives give the same bits as serial", check_bits_of_decompositions},
     {"starlet", "there and back by direct convolution", check_starlet},
     {"starlet", "each scale's noise is the published one", check_starlet_noise},
     {"dtcwt", "there and back with the published taps", check_dtcwt},
     {"dtcwt", "the wavelets' spectra are one-sided", check_one_sided_spectra},
     {"dtcwt", "each band answers to stripes of its direction", check_directions},
     {"wpt", "there and back by direct convolution", check_wpt},
     {"wpt", "the best basis is the best of all", check_best_basis},
     {"fsdwt", "there and back by direct convolution", check_fsdwt},
     {"mra", "each part is the inverse of one band", check_mra},
     {"dwt", "complex input, four axes, gains, and a wavelet for each axis", check_each_axis},
     {"dwt", "both adjoints pass the dot-product test in every mode", check_adjoints}});

}  // namespace
}  // namespace weft::conformance
