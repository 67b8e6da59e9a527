// The frequency response of scale s is sqrt(s) conj(Psi(s f)), where Psi is the Fourier transform
// of psi. A jump or a corner in a response would make its filter endless, so a narrow Gaussian
// smooths those at the Nyquist frequency, and those of a spline.
#include <wavelets/continuous/method.hpp>

namespace weft::wavelets::continuous {
namespace {

/// The deviations of those Gaussians, in cycles a sample and in the spline's knots.
constexpr double nyquist_blur = 1.0 / 128;
constexpr double knot_blur = 1 / (2 * pi * 32);

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// max(u, 0)^power / power!, smoothed.
double truncated_power(double u, int power) {
  const double z = u / knot_blur;
  double previous = std::exp(-z * z / 2) / (knot_blur * std::sqrt(2 * pi));
  double value = normal_cdf(z);
  for (int n = 1; n <= power; ++n) {
    const double next = (u * value + knot_blur * knot_blur * previous) / n;
    previous = value;
    value = next;
  }
  return value;
}

/// The centred B-spline, smoothed.
double b_spline(double v, int order) {
  const double from_end = order / 2.0 - std::abs(v);
  double sum = 0;
  double binomial = 1;
  for (int k = 0; k <= order && k < from_end + 1; ++k) {
    sum += binomial * truncated_power(from_end - k, order - 1);
    binomial *= (k - order) / (k + 1.0);
  }
  return sum;
}

class AccurateMethod final : public Method {
 public:
  AccurateMethod(const Wavelet& wavelet, int bits)
      : wavelet_(wavelet), deviations_(bits == 32 ? 6 : 8.6) {
    const double order = wavelet.order;
    double half_band = 0;
    if (wavelet.is_spline) {
      const double spacing = wavelet.bandwidth / order;
      const double end_of_tail = std::exp(deviations_ * deviations_ / (2 * order)) / pi;
      reach_ = lesser(deviations_ / (2 * pi * knot_blur), end_of_tail) / spacing;
      half_band = (order / 2 + deviations_ * knot_blur) * spacing;
    } else {
      const double deviation = std::sqrt(wavelet.bandwidth / 2);
      reach_ = (deviations_ + order / 4) * deviation;
      half_band = (deviations_ + order / 3) / (2 * pi * deviation);
    }
    highest_ = wavelet.centre + half_band;
    lowest_ = wavelet.is_real ? -highest_ : wavelet.centre - half_band;
  }

  /// Where |Psi| is largest.
  [[nodiscard]] double frequency() const override {
    const double centre = std::abs(wavelet_.centre);
    if (wavelet_.is_spline) return centre;
    const double shift = 2 * wavelet_.order / (pi * pi * wavelet_.bandwidth);
    return (centre + std::sqrt(centre * centre + shift)) / 2;
  }

  [[nodiscard]] Interval delays(double scale) const override {
    const bool touches_nyquist = greater(highest_, -lowest_) / scale > 0.5 - blurred_band();
    const double ringing = touches_nyquist ? deviations_ / (2 * pi * nyquist_blur) : 0;
    const auto reach = static_cast<Index>(lesser(std::ceil(scale * reach_ + ringing), 0x1p50));
    return {-reach, reach + 1};
  }

  [[nodiscard]] bool gives_taps() const override { return false; }

  void for_each_term(double scale, Index length, const AddTerm& add) const override {
    const auto bins = static_cast<double>(length);
    const auto bin_of = [&](double f) {
      const double limit = 0.5 + blurred_band();
      return static_cast<Index>(bins * lesser(greater(f / scale, -limit), limit));
    };
    const double negligible = std::exp(-2 * deviations_ * deviations_);
    const double gain = std::sqrt(scale);
    for (Index k = bin_of(lowest_), last = bin_of(highest_); k <= last; ++k) {
      const double f = static_cast<double>(k) / bins;
      const double z = (0.5 - std::abs(f)) / nyquist_blur;
      const double share = z < deviations_ ? normal_cdf(z) : 1;
      const std::complex<double> response = share * std::conj(spectrum(scale * f));
      // Subnormal floats would slow every product with the filter.
      if (std::norm(response) > negligible) add(k, gain * response);
    }
  }

 private:
  [[nodiscard]] double blurred_band() const { return deviations_ * nyquist_blur; }

  /// Psi(f), the integral of psi(x) exp(-2 pi i f x).
  [[nodiscard]] std::complex<double> spectrum(double f) const {
    const double b = wavelet_.bandwidth;
    if (wavelet_.is_spline) {
      const double spacing = b / wavelet_.order;
      return wavelet_.amplitude / spacing *
             b_spline((f - wavelet_.centre) / spacing, wavelet_.order);
    }
    const auto bell = [&](double offset) { return std::exp(-pi * pi * b * offset * offset); };
    std::complex<double> value = bell(f - wavelet_.centre);
    if (wavelet_.is_real) value = (value + bell(f + wavelet_.centre)) / 2.0;
    for (int m = 0; m < wavelet_.order; ++m) value *= std::complex<double>(0, 2 * pi * f);
    return wavelet_.amplitude * std::sqrt(pi * b) * value;
  }

  Wavelet wavelet_;
  double deviations_;  // Beyond this many, a Gaussian is lost in rounding.
  double reach_ = 0;   // So is psi beyond this x, and Psi outside the next two frequencies.
  double lowest_ = 0, highest_ = 0;
};

}  // namespace

std::unique_ptr<Method> accurate_method(const Wavelet& wavelet, int bits) {
  return std::make_unique<AccurateMethod>(wavelet, bits);
}

}  // namespace weft::wavelets::continuous
