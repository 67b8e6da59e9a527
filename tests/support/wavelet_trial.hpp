// One transform there and back, against the oracle.
#pragma once

#include "oracles/wavelet.hpp"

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

  /// With any depth, along any of the axes, and in any type and form that suit the wavelet.
  static WaveletTrial random(Random& random, const Shape& shape, oracle::Wavelet wavelet);

  /// What is wrong with `dwt` or with `idwt`, or nothing.
  [[nodiscard]] std::string find_fault(const Runner& run) const;
};

}  // namespace weft::test
