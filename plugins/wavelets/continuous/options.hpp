// The options of `cwt`, and what they choose for an input.
#pragma once

#include <weft/sdk/schema.hpp>

#include <wavelets/continuous/method.hpp>
#include <wavelets/transforms/options.hpp>

namespace weft::wavelets::continuous {

enum class MethodName : std::uint8_t { accurate, pywt };

/// A row of the transform.
struct Scale {
  double scale;
  double frequency;  ///< In hertz if there is a sample rate, and else in cycles a sample.
  double cone;       ///< How many samples at each end lie outside the cone of influence.
};

struct CwtArguments {
  Data input, output, coefficients, picture;
  std::string wavelet = "cmor1.5-1.0";
  std::vector<double> scales, frequencies;
  std::optional<std::array<double, 2>> band;
  std::optional<int> voices;
  Index step = 1;
  std::optional<double> sample_rate;
  std::optional<int> axis;
  MethodName method = MethodName::accurate;
  std::optional<std::array<double, 2>> bounds;
  std::optional<int> resolution;
  Precision precision = Precision::automatic;
  bool spreads_nans = false;

  static void describe(Schema<CwtArguments>& schema);
  [[nodiscard]] double core_seconds() const;

  /// Refuses what is wrong whatever the input.
  void check() const;
};

/// The transform that the options choose for the input.
struct Setup {
  /// Throws InputError if they do not suit it.
  explicit Setup(const CwtArguments& arguments);

  /// Of the coefficients.
  [[nodiscard]] Shape shape() const;
  [[nodiscard]] weft_dtype dtype() const { return is_complex ? complex_dtype() : real_dtype; }
  [[nodiscard]] Index columns() const { return ceil_div(samples, step); }

  [[nodiscard]] weft_dtype complex_dtype() const {
    return {WEFT_COMPLEX, static_cast<std::uint8_t>(2 * real_dtype.bits), 1};
  }

  Shape input_shape;
  int axis;
  Index samples, step;
  bool removes_mean;           ///< An offset would make a step at each end, where zeros follow.
  Index outer = 1, inner = 1;  ///< The signals that the axes before and after `axis` count.
  weft_dtype real_dtype;
  bool is_complex = false;
  std::optional<double> sample_rate;
  std::unique_ptr<Method> method;
  std::vector<Scale> scales;
};

}  // namespace weft::wavelets::continuous
