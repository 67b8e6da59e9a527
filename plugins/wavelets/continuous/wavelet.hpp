// PyWavelets' continuous wavelets, in closed form. There are two kinds:
//
//   Gaussian: psi(x) = A (d/dx)^M exp(-x^2 / B + 2 pi i C x), or its real part
//   spline:   psi(x) = A sinc(B x / M)^M exp(2 pi i C x)
#pragma once

#include <weft/error.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <complex>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

namespace weft::wavelets::continuous {

inline constexpr double pi = std::numbers::pi;

inline double sinc(double x) { return x == 0 ? 1 : std::sin(pi * x) / (pi * x); }

class Wavelet {
 public:
  /// Throws InputError for an unknown name. PyWavelets keeps the B and C of a name in float32, and
  /// `rounds_as_pywt` does the same.
  explicit Wavelet(std::string_view name, bool rounds_as_pywt = false) {
    const std::string_view family = name.substr(0, 4);
    std::vector<double> numbers = numbers_in(name);
    for (double& number : numbers) number = rounds_as_pywt ? static_cast<float>(number) : number;
    const auto starts_with_order = [&](int most) {
      return numbers[0] == std::floor(numbers[0]) && numbers[0] <= most;
    };
    if (name == "morl") {
      set(0, 2, 5 / (2 * pi));
      is_real = true;
    } else if (name == "mexh") {
      set(2, 2, 0);
      amplitude = -2 / std::sqrt(3 * std::sqrt(pi));
      is_real = true;
    } else if ((family == "gaus" || family == "cgau") && numbers.size() == 1 &&
               starts_with_order(8)) {
      set_gaussian_derivative(numbers[0], family == "gaus");
    } else if (family == "cmor" && numbers.size() == 2) {
      set(0, numbers[0], numbers[1]);
      amplitude = 1 / std::sqrt(pi * bandwidth);
    } else if (family == "shan" && numbers.size() == 2) {
      set_spline(1, numbers[0], numbers[1]);
    } else if (family == "fbsp" && numbers.size() == 3 && starts_with_order(32)) {
      set_spline(numbers[0], numbers[1], numbers[2]);
    } else {
      throw InputError(concat("--wavelet '", name,
                              "' is not a continuous wavelet; give morl, mexh, gaus1-8, cgau1-8, "
                              "cmorB-C, shanB-C or fbspM-B-C, as in cmor1.5-1.0, where B and C are "
                              "from 0.0001 to 10000 and M is from 1 to 32"));
    }
  }

  /// psi(x).
  std::complex<double> operator()(double x) const {
    const std::complex<double> wave = amplitude * std::polar(1.0, 2 * pi * centre * x);
    if (is_spline) return wave * std::pow(sinc(bandwidth * x / order), order);
    const std::complex<double> slope(-2 * x / bandwidth, 2 * pi * centre);
    std::complex<double> previous = 0;
    std::complex<double> derivative = wave * std::exp(-x * x / bandwidth);
    for (int m = 0; m < order; ++m) {  // Hermite's recurrence.
      const std::complex<double> next = slope * derivative - 2 * m / bandwidth * previous;
      previous = derivative;
      derivative = next;
    }
    return is_real ? derivative.real() : derivative;
  }

  /// Where the envelope has fallen to 1 / e, which is Torrence and Compo's cone of influence.
  [[nodiscard]] double e_folding_time() const {
    if (!is_spline) return std::sqrt(bandwidth);
    double u = 0;
    for (int bit = 1; bit < 53; ++bit) {
      const double further = u + std::ldexp(1.0, -bit);
      if (order * std::log(sinc(further)) > -1) u = further;
    }
    return u * order / bandwidth;
  }

  bool is_spline = false, is_real = false;
  int order = 0;                                    ///< M.
  double amplitude = 1, bandwidth = 1, centre = 0;  ///< A, B and C.
  std::array<double, 2> bounds{-8, 8};              ///< Where PyWavelets samples it.

 private:
  /// The numbers after the family's four letters, or none if any of them is bad.
  static std::vector<double> numbers_in(std::string_view name) {
    std::vector<double> numbers;
    const char* const end = name.data() + name.size();
    for (std::size_t at = 4; at <= name.size();) {
      double number = 0;
      const char* const stop = std::from_chars(name.data() + at, end, number).ptr;
      const bool is_in_range = number >= 1e-4 && number <= 1e4;
      if (!is_in_range || (stop != end && *stop != '-')) return {};
      numbers.push_back(number);
      at = stop - name.data() + 1;
    }
    return numbers;
  }

  void set(double m, double b, double c) {
    order = static_cast<int>(m);
    bandwidth = b;
    centre = c;
  }

  void set_spline(double m, double b, double c) {
    set(m, b, c);
    is_spline = true;
    amplitude = std::sqrt(b);
    bounds = {-20, 20};
  }

  /// The energy is 1. By Parseval, it is a moment of a normal distribution.
  void set_gaussian_derivative(double m, bool real) {
    set(m, 1, real ? 0 : -1 / (2 * pi));
    is_real = real;
    bounds = {-5, 5};
    double previous = 0;
    double moment = 1;
    for (int k = 0; k < 2 * order; ++k) {
      const double next = (real ? 0 : moment) + k * previous;
      previous = moment;
      moment = next;
    }
    amplitude = (real && order % 4 >= 2 ? -1 : 1) / std::sqrt(moment * std::sqrt(pi / 2));
  }
};

}  // namespace weft::wavelets::continuous
