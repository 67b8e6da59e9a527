// The starlet transform of Starck and Murtagh. c_0 is the signal, and c_j is c_(j-1) smoothed by a
// B3 spline whose taps lie 2^(j-1) apart. The bands are w_j = c_(j-1) - c_j, and the last c.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

class Starlet final : public Decomposition {
 public:
  static constexpr const char* name = "starlet";
  static constexpr bool inverts_stack = true;
  static constexpr bool may_be_inexact = false;

  struct Parameters {
    std::optional<double> sigma;

    static Parameters from(const Options& /*stored*/) { return {}; }
  };

  template <class Arguments>
  static void declare(Schema<Arguments>& schema) {
    TransformOptions::declare_levels(schema, "4");
    schema
        .option("mode", &TransformOptions::mode,
                "what lies past the ends: zero, constant, symmetric, periodic, or usually reflect")
        .choices({"zero", "constant", "symmetric", "reflect", "periodic"});
    TransformOptions::declare_axes(schema);
    schema
        .option("sigma", &Parameters::sigma,
                "the input's noise, from which each scale's follows; usually estimated")
        .range(0);
    TransformOptions::declare_precision(schema);
  }

  static void choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& parameters);

  Starlet(const Layout& layout, const Parameters& parameters);

  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override;
  [[nodiscard]] Options measure(const Execution& on, const Bands& bands) const override;
  [[nodiscard]] bool inverts_exactly() const override { return true; }

 private:
  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override {
    add_up(on.kernels, bands, signal);
  }

  std::optional<double> sigma_;
};

}  // namespace weft::wavelets
