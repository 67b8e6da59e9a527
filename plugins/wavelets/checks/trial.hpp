// Compares one transform and its inverse with the oracle.
#pragma once

#include "check/support/runner.hpp"
#include "wavelets/checks/oracle.hpp"

namespace weft::test {

inline const std::vector<std::string> wavelet_modes{
    "zero",   "constant",      "symmetric",   "reflect",      "periodic",
    "smooth", "antisymmetric", "antireflect", "periodization"};

struct WaveletTrial {
  Array signal;
  oracle::Wavelet wavelet;
  weft_dtype dtype = dtype_of<double>();
  bool is_column_major = false;
  bool is_packed = false;
  Options more_options{};  ///< For `dwt`.

  /// Chooses the levels, the axes, the type and the form at random, as far as the wavelet allows.
  static WaveletTrial random(Random& random, const Shape& shape, oracle::Wavelet wavelet);

  /// Says what is wrong with `dwt` or with `idwt`. Empty if both are right.
  [[nodiscard]] std::string find_fault(const Runner& run) const;
};

}  // namespace weft::test
