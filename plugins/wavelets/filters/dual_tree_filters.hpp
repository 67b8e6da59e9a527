// The filters of the dual-tree complex transform, from N. Kingsbury, "A dual-tree complex wavelet
// transform with improved orthogonality and symmetry properties", ICIP 2000, and "Complex wavelets
// for shift invariant analysis and filtering of signals", ACHA 10 (2001), 234-253.
#pragma once

#include <wavelets/filters/filter_bank.hpp>

#include <cstdint>

namespace weft::wavelets {

enum class FirstLevel : std::uint8_t { near_sym_a, near_sym_b, antonini, legall };
enum class QShift : std::uint8_t { qshift_06, qshift_b, qshift_d };

inline std::vector<std::string> first_level_names() {
  return {"near_sym_a", "near_sym_b", "antonini", "legall"};
}
inline std::vector<std::string> qshift_names() { return {"qshift_06", "qshift_b", "qshift_d"}; }

/// Symmetric filters of odd length, for the first level. Each low-pass filter sums to 1.
struct SymmetricBank {
  explicit SymmetricBank(FirstLevel which);

  FilterBank::Taps dec_lo, dec_hi, rec_lo, rec_hi;
};

/// An orthonormal low-pass filter whose delay is a quarter of a sample less than half its length.
FilterBank::Taps qshift_taps(QShift which);

}  // namespace weft::wavelets
