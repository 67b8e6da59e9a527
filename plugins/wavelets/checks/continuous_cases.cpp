// `cwt` against its oracle, and against what it must make of a tone.
#include <weft/options.hpp>

#include <numbers>
#include <numeric>

#include "check/case.hpp"
#include "wavelets/checks/continuous_oracle.hpp"

namespace weft::conformance {
namespace {

using namespace test;
using oracle::ComplexSignal;
using oracle::ContinuousWavelet;

/// Signals along the middle axis of an array, and how they are given to the operation.
struct CwtTrial {
  Index outer = 1, samples = 0, inner = 1;
  std::vector<double> scales;
  Index step = 1;
  bool is_complex = false, is_single = false;

  using RowOracle = std::function<ComplexSignal(const ComplexSignal&, double scale)>;

  void expect_right(const Subject& subject, const ContinuousWavelet& wavelet, Options options,
                    const RowOracle& row_of) const {
    Random random(samples);
    Array input = random_array(random, shape_of({outer, samples, inner}, is_complex));
    for (double& value : input.values) value -= 128;
    const TypedArray typed(input, is_single ? dtype_of<float>() : dtype_of<double>());
    options.insert(options.end(), {{"wavelet", wavelet.name},
                                   {"scales", Value::List(scales.begin(), scales.end())},
                                   {"step", step},
                                   {"axis", 1}});
    const Tensor tensor = is_complex ? typed.tensor().as_complex() : typed.tensor();
    const Array found = subject.runner()("cwt", {tensor}, options).arrays.at("coefficients");
    const Array expected = transform(input, is_complex || !wavelet.is_real, row_of);
    const double error = max_difference(found, expected) / expected.largest();
    expect(error < (is_single ? 3e-6 : 1e-11), to_string(options), " on ", join(input.shape, "x"),
           " is off by ", error);
  }

  static Shape shape_of(Shape shape, bool has_parts) {
    if (has_parts) shape.push_back(2);
    return shape;
  }

  [[nodiscard]] Array transform(const Array& input, bool has_parts, const RowOracle& row_of) const {
    const Index columns = (samples + step - 1) / step;
    Array all(shape_of({std::ssize(scales), outer, columns, inner}, has_parts));
    for (Index signal = 0; signal < outer * inner; ++signal) {
      const auto place = [&](Index scale, Index n, Index length) {
        return ((scale * outer + signal / inner) * length + n) * inner + signal % inner;
      };
      ComplexSignal x;
      for (Index n = 0; n < samples; ++n) {
        const double* value = &input.values[place(0, n, samples) * (is_complex ? 2 : 1)];
        x.emplace_back(value[0], is_complex ? value[1] : 0);
      }
      for (Index scale = 0; scale < std::ssize(scales); ++scale) {
        for (Index n = 0; const std::complex<double> result : row_of(x, scales[scale])) {
          double* value = &all.values[place(scale, n++, columns) * (has_parts ? 2 : 1)];
          value[0] = result.real();
          if (has_parts) value[1] = result.imag();
        }
      }
    }
    return all;
  }

  void expect_accurate(const Subject& subject, const ContinuousWavelet& wavelet) const {
    expect_right(subject, wavelet, {}, [&](ComplexSignal x, double scale) {
      const std::complex<double> mean =
          std::reduce(x.begin(), x.end()) / static_cast<double>(samples);
      for (std::complex<double>& value : x) value -= mean;
      return oracle::correlate(x, wavelet, scale, step);
    });
  }
};

void check_cwt_families(const Subject& subject) {
  for (Index turn = 0; const ContinuousWavelet& wavelet : oracle::continuous_wavelets()) {
    CwtTrial{.samples = 150 + turn, .scales = {5.5, 8}, .is_complex = turn % 3 == 2}
        .expect_accurate(subject, wavelet);
    ++turn;
  }
}

/// The scales have blocks of several lengths, and are in no order.
void check_cwt_blocks(const Subject& subject) {
  const std::vector<ContinuousWavelet> wavelets = oracle::continuous_wavelets();
  for (const bool is_single : {false, true}) {
    CwtTrial{.samples = 3301, .scales = {6, 7, 31, 9.5}, .step = 37, .is_single = is_single}
        .expect_accurate(subject, wavelets[is_single ? 0 : 1]);
  }
}

void check_cwt_batches(const Subject& subject) {
  const std::vector<ContinuousWavelet> wavelets = oracle::continuous_wavelets();
  CwtTrial{2, 41, 3, {5, 6.5, 7}, 1, true, true}.expect_accurate(subject, wavelets[0]);
  CwtTrial{3, 20, 2, {4}, 3}.expect_accurate(subject, wavelets[2]);
}

void check_cwt_as_pywt(const Subject& subject) {
  for (int turn = 0; const ContinuousWavelet& wavelet : oracle::continuous_wavelets()) {
    const int resolution = 7 + turn % 3;
    const Index samples = std::array{1100, 1, 2, 7, 90}.at(turn++ % 5);
    CwtTrial{.samples = samples, .scales = {0.3, 2, 3.3, 10.37}}.expect_right(
        subject, wavelet, {{"method", "pywt"}, {"resolution", resolution}},
        [&](const ComplexSignal& x, double scale) {
          return oracle::as_pywt(x, wavelet, scale, resolution);
        });
  }
}

/// A sampled wavelet would respond to the tone's mirror image too, and the magnitude would beat.
void check_cwt_near_nyquist(const Subject& subject) {
  using std::numbers::pi;
  constexpr double frequency = 0.43;
  Array tone({1500});
  for (double n = 0; double& value : tone.values) value = std::cos(2 * pi * frequency * n++);
  const Array row =
      subject.runner()("cwt", {tone.tensor()}, {{"scales", "2"}}, "coefficients").array;
  const double gain = std::numbers::sqrt2 * std::exp(-1.5 * std::pow(pi * (2 * frequency - 1), 2));
  for (Index n = 250; n < 1250; ++n) {
    const std::complex found(row.values[2 * n], row.values[2 * n + 1]);
    const auto expected = std::polar(gain / 2, 2 * pi * frequency * static_cast<double>(n));
    expect(std::abs(found - expected) < 1e-11, "column ", n, " is ", found, ", not ", expected);
  }
}

void check_cwt_missing_samples(const Subject& subject) {
  Random random(12);
  Array signal = random_array(random, {1200});
  const Options options{
      {"wavelet", "mexh"}, {"method", "pywt"}, {"scales", "1,3"}, {"spread-nans", true}};
  const auto transform = [&] {
    return subject.runner()("cwt", {signal.tensor()}, options, "coefficients").array;
  };
  Array expected = transform();
  signal.values[2] = HUGE_VAL;
  signal.values[770] = signal.values[771] = std::nan("");
  // At these scales, PyWavelets' differences have 18 and 50 taps.
  for (Index row = 0; const Index reach : {8, 24}) {
    for (Index n = 0; n < 1200; ++n) {
      if (n <= 3 + reach || (n >= 770 - reach && n <= 772 + reach))
        expected.values[1200 * row + n] = std::nan("");
    }
    ++row;
  }
  const double error = max_difference(transform(), expected);
  expect(error < 1e-9, "it is off by ", error);
}

const Registration cwt_cases({{"cwt", "each family by direct summation", check_cwt_families},
                              {"cwt", "a signal of several blocks", check_cwt_blocks},
                              {"cwt", "batches, complex input and steps", check_cwt_batches},
                              {"cwt", "PyWavelets' steps, on short signals too", check_cwt_as_pywt},
                              {"cwt", "a tone near the Nyquist frequency", check_cwt_near_nyquist},
                              {"cwt", "a NaN spreads only as far as the wavelet",
                               check_cwt_missing_samples}});

}  // namespace
}  // namespace weft::conformance
