// PyWavelets tabulates the integral of psi. For each scale it picks entries of that table without
// interpolating, convolves the signal with them, and takes differences. Here the differences are
// taken of the entries, which leaves one convolution.
#include <wavelets/continuous/method.hpp>

#include <kissfft/kissfft.hh>

namespace weft::wavelets::continuous {
namespace {

/// The bin in which the spectrum is largest, as pywt.central_frequency() counts it.
Index peak_bin(const std::vector<std::complex<double>>& psi) {
  const Index count = std::ssize(psi);
  std::vector<std::complex<double>> spectrum(count);
  kissfft<double>(count, false).transform(psi.data(), spectrum.data());
  Index peak = 1;
  for (Index k = 2; k < count; ++k) {
    if (std::norm(spectrum[k]) > std::norm(spectrum[peak])) peak = k;
  }
  return lesser(peak, count - peak);
}

class PywtMethod final : public Method {
 public:
  PywtMethod(const Wavelet& wavelet, int resolution, int bits, Index samples)
      : integral_(Index{1} << resolution), samples_(samples) {
    const double lower = static_cast<float>(wavelet.bounds[0]);
    const double upper = static_cast<float>(wavelet.bounds[1]);
    const double spacing = (upper - lower) / static_cast<double>(integral_.size() - 1);
    for (double i = 0; std::complex<double> & psi : integral_) psi = wavelet(i++ * spacing + lower);
    frequency_ = static_cast<double>(peak_bin(integral_)) / (upper - lower);

    // On float32 data, the table and its grid are float32 too. The step then picks other entries.
    const auto rounded = [&](double x) { return bits == 32 ? static_cast<float>(x) : x; };
    const double second = spacing + lower;
    std::complex<double> sum = 0;
    for (std::complex<double>& entry : integral_) {
      sum += std::conj(entry);
      entry = {rounded(sum.real() * (second - lower)), rounded(sum.imag() * (second - lower))};
    }
    step_ = rounded(rounded(second) - lower);
    width_ = rounded(upper - lower);
    if (step_ <= 0) {
      throw InputError("--bounds are too close together for this --resolution; widen them");
    }
  }

  [[nodiscard]] double frequency() const override { return frequency_; }

  [[nodiscard]] Interval delays(double scale) const override {
    const Index count = entries(scale);
    if (count < 2) return {};
    return Interval{0, count + 1}.shifted(-count / 2) & Interval{1 - samples_, samples_};
  }

  [[nodiscard]] bool gives_taps() const override { return true; }

  void for_each_term(double scale, Index /*length*/, const AddTerm& add) const override {
    const Index count = entries(scale);
    const auto entry = [&](Index k) {
      return k >= 0 && k < count ? integral_[place(k, scale)] : std::complex<double>();
    };
    const Interval all = delays(scale);
    const double gain = std::sqrt(scale);
    for (Index t = all.begin; t < all.end; ++t) {
      const Index k = count - count / 2 - t;
      const std::complex<double> difference = entry(k) - entry(k - 1);
      // Subnormal floats would slow the transform of the filter.
      if (std::norm(difference) > 1e-50) add(t, gain * difference);
    }
  }

 private:
  /// Where in the table a scale's entry k is.
  [[nodiscard]] Index place(Index k, double scale) const {
    return static_cast<Index>(lesser(static_cast<double>(k) / (scale * step_), 0x1p50));
  }

  /// How many entries a scale picks.
  [[nodiscard]] Index entries(double scale) const {
    const double in_table = scale * step_ * static_cast<double>(integral_.size()) + 2;
    auto count =
        static_cast<Index>(lesser(std::ceil(scale * width_ + 1), lesser(in_table, 0x1p50)));
    while (place(count - 1, scale) >= std::ssize(integral_)) --count;
    return count;
  }

  std::vector<std::complex<double>> integral_;
  Index samples_;
  double frequency_ = 0, step_ = 0, width_ = 0;
};

}  // namespace

std::unique_ptr<Method> pywt_method(const Wavelet& wavelet, int resolution, int bits,
                                    Index samples) {
  return std::make_unique<PywtMethod>(wavelet, resolution, bits, samples);
}

}  // namespace weft::wavelets::continuous
