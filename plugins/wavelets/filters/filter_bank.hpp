// A wavelet's four filters, as PyWavelets stores them.
#pragma once

#include <string>
#include <vector>

namespace weft::wavelets {

/// All four filters have the same even length.
struct FilterBank {
  using Taps = std::vector<double>;

  static constexpr const char* integer_name = "int53";
  static constexpr const char* custom_name = "custom";

  /// For an unknown name it throws InputError, with the nearest names.
  static FilterBank named(const std::string& name);
  static std::vector<std::string> names();

  /// An empty filter is derived from the others: rec_lo is dec_lo reversed, and a high-pass filter
  /// is the other side's low-pass filter with alternating signs.
  static FilterBank custom(Taps dec_lo, Taps dec_hi, Taps rec_lo, Taps rec_hi);

  [[nodiscard]] int length() const { return static_cast<int>(dec_lo.size()); }

  /// Whether it is JPEG 2000's reversible 5/3. Its taps are those that it would have without
  /// rounding.
  [[nodiscard]] bool is_integer() const { return name == integer_name; }

  /// The taps in the order that a Filter takes them.
  [[nodiscard]] Taps analysis_taps() const;
  [[nodiscard]] Taps synthesis_taps() const;
  [[nodiscard]] Taps taps() const;  ///< Those of analysis, and then those of synthesis.

  /// How far synthesis is from undoing analysis; 0 for perfect reconstruction.
  [[nodiscard]] double reconstruction_error() const;

  /// The peak gain of analysis times that of synthesis, over 2. It is 1 for an orthogonal bank.
  [[nodiscard]] double error_gain() const;

  std::string name;
  Taps dec_lo, dec_hi, rec_lo, rec_hi;
};

FilterBank::Taps reversed(const FilterBank::Taps& taps);
FilterBank::Taps scaled(FilterBank::Taps taps, double factor);

/// The taps times `sign`, -`sign`, `sign` and so on.
FilterBank::Taps alternated(FilterBank::Taps taps, double sign);

}  // namespace weft::wavelets
