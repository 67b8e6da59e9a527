#include "wavelets/checks/continuous_oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weft::oracle {
namespace {

using std::numbers::pi;
using Number = std::complex<double>;

Number wave_of(double frequency, double x) { return std::polar(1.0, 2 * pi * frequency * x); }

/// The function divided by its norm.
std::function<Number(double)> with_unit_energy(const std::function<Number(double)>& psi) {
  double energy = 0;
  for (int i = -100; i <= 100; ++i) energy += std::norm(psi(i / 10.0)) / 10;
  return [=](double x) { return psi(x) / std::sqrt(energy); };
}

ContinuousWavelet spline_wavelet(std::string name, int m, double b, double c) {
  const auto psi = [=](double x) {
    const double angle = pi * b * x / m;
    return std::sqrt(b) * std::pow(x == 0 ? 1 : std::sin(angle) / angle, m) * wave_of(c, x);
  };
  return {std::move(name), psi, 20, false, b / m / 32};
}

}  // namespace

std::vector<ContinuousWavelet> continuous_wavelets() {
  const auto bell = [](double x) { return std::exp(-x * x); };
  return {
      {"cmor1.5-1.0",
       [](double x) { return std::exp(-x * x / 1.5) * wave_of(1, x) / std::sqrt(1.5 * pi); }, 8},
      {"morl", [](double x) { return std::exp(-x * x / 2) * std::cos(5 * x); }, 8, true},
      {"mexh", with_unit_energy([](double x) { return (1 - x * x) * std::exp(-x * x / 2); }), 8,
       true},
      {"gaus1", with_unit_energy([=](double x) { return -x * bell(x); }), 5, true},
      {"gaus3", with_unit_energy([=](double x) { return (2 * x * x - 3) * x * bell(x); }), 5, true},
      {"cgau2", with_unit_energy([=](double x) {
         return Number(4 * x * x - 3, 4 * x) * std::polar(bell(x), -x);
       }),
       5},
      spline_wavelet("shan1.5-1.0", 1, 1.5, 1),
      spline_wavelet("fbsp3-1.25-0.75", 3, 1.25, 0.75)};
}

ComplexSignal correlate(const ComplexSignal& x, const ContinuousWavelet& wavelet, double scale,
                        Index step) {
  const Index size = std::ssize(x);
  ComplexSignal weights;
  for (Index distance = 1 - size; distance < size; ++distance) {
    const double at = static_cast<double>(distance) / scale;
    const double window = std::exp(-std::pow(wavelet.fading * at, 2) / 2);
    weights.push_back(std::conj(wavelet.psi(at)) * window / std::sqrt(scale));
  }
  ComplexSignal row;
  for (Index n = 0; n < size; n += step) {
    Number& sum = row.emplace_back();
    for (Index m = 0; m < size; ++m) sum += x[m] * weights[m - n + size - 1];
  }
  return row;
}

ComplexSignal as_pywt(const ComplexSignal& x, const ContinuousWavelet& wavelet, double scale,
                      int precision) {
  const int points = 1 << precision;
  const double spacing = 2 * wavelet.bound / (points - 1);
  const double step = (spacing - wavelet.bound) + wavelet.bound;
  ComplexSignal integral;
  Number running = 0;
  for (int i = 0; i < points; ++i)
    integral.push_back(std::conj(running += wavelet.psi(i * spacing - wavelet.bound)) * step);

  ComplexSignal kernel;
  for (int k = 0; k < scale * 2 * wavelet.bound + 1; ++k) {
    if (const auto j = static_cast<int>(k / (scale * step)); j < points)
      kernel.push_back(integral[j]);
  }
  std::ranges::reverse(kernel);
  ComplexSignal full(x.size() + kernel.size() - 1);
  for (std::size_t m = 0; m < x.size(); ++m) {
    for (std::size_t k = 0; k < kernel.size(); ++k) full[m + k] += x[m] * kernel[k];
  }
  ComplexSignal row;
  for (std::size_t n = (kernel.size() - 2) / 2; row.size() < x.size(); ++n)
    row.push_back(-std::sqrt(scale) * (full[n + 1] - full[n]));
  return row;
}

}  // namespace weft::oracle
