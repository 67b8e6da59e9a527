// The continuous wavelet transform by direct summation. It shares no code with the operation.
#pragma once

#include <complex>
#include <functional>
#include <string>
#include <vector>

#include "check/support/array.hpp"

namespace weft::oracle {

using ComplexSignal = std::vector<std::complex<double>>;

struct ContinuousWavelet {
  std::string name;
  std::function<std::complex<double>(double)> psi;
  double bound;  ///< PyWavelets samples it from minus this to this.
  bool is_real = false;
  double fading = 0;  ///< The accurate transform multiplies psi by exp(-(fading x)^2 / 2).
};

/// Some of each family. Their parameters are exact in float32.
std::vector<ContinuousWavelet> continuous_wavelets();

/// The sum of x[m] conj(psi((m - n) / scale)) / sqrt(scale), for every `step`-th n. It is the
/// transform's integral if the wavelet has nothing at the Nyquist frequency or above.
ComplexSignal correlate(const ComplexSignal& x, const ContinuousWavelet& wavelet, double scale,
                        Index step = 1);

/// A row of pywt.cwt, by the steps that it takes in float64.
ComplexSignal as_pywt(const ComplexSignal& x, const ContinuousWavelet& wavelet, double scale,
                      int precision);

}  // namespace weft::oracle
