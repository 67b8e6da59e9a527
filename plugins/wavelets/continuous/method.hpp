// Each row of a continuous transform is the signal through a filter. A method defines the filters.
#pragma once

#include <weft/sdk/range.hpp>

#include <wavelets/continuous/wavelet.hpp>

#include <functional>
#include <memory>

namespace weft::wavelets::continuous {

class Method {
 public:
  using AddTerm = std::function<void(Index, std::complex<double>)>;

  Method() = default;
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  /// The frequency of scale 1, in cycles a sample.
  [[nodiscard]] virtual double frequency() const = 0;

  /// Sample n changes the coefficients n + t for these delays t. The interval is empty if the scale
  /// is too small to have a filter.
  [[nodiscard]] virtual Interval delays(double scale) const = 0;

  /// Whether for_each_term() gives taps, and not a frequency response.
  [[nodiscard]] virtual bool gives_taps() const = 0;

  /// Calls add(k, term) for the tap at each delay k, or for the response at each frequency
  /// k / length. It leaves out zeros, and terms whose k differ by `length` add up.
  virtual void for_each_term(double scale, Index length, const AddTerm& add) const = 0;
};

/// The transform's integral, to the precision of floats of `bits` bits.
std::unique_ptr<Method> accurate_method(const Wavelet& wavelet, int bits);

/// What pywt.cwt computes on `samples` floats of `bits` bits. `resolution` is its `precision`.
std::unique_ptr<Method> pywt_method(const Wavelet& wavelet, int resolution, int bits,
                                    Index samples);

}  // namespace weft::wavelets::continuous
