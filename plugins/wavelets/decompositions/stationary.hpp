// The stationary transform. It is the DWT without decimation: at each level the taps lie twice as
// far apart, and every band has the signal's shape. The ends are periodic, and any length will do.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

class Stationary final : public Decomposition {
 public:
  static constexpr const char* name = "swt";

  struct Parameters {
    int start_level = 0;
    bool trims_approximations = false;
    bool is_normalised = false;

    static Parameters from(const Options& stored);
  };

  template <class Arguments>
  static void declare(Schema<Arguments>& schema) {
    TransformOptions::declare_wavelet(schema);
    TransformOptions::declare_levels(schema, "4, or as many as the wavelet has room for");
    TransformOptions::declare_axes(schema);
    schema
        .option("start-level", &Parameters::start_level,
                "take the input as the approximation of this level")
        .range(0, 62);
    schema.option("trim-approx", &Parameters::trims_approximations,
                  "keep only the coarsest approximation, which is all that iswt needs");
    schema.option("norm", &Parameters::is_normalised,
                  "divide the filters by the root of 2, so that orthogonal ones keep the energy");
    TransformOptions::declare_wavelets(schema);
    TransformOptions::declare_own_filters(schema);
    TransformOptions::declare_precision(schema);
    TransformOptions::declare_inexact(schema);
  }

  static void choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& parameters);

  Stationary(const Layout& layout, const Parameters& parameters);

  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override;
  [[nodiscard]] Options parameters() const override;

 private:
  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override;
  [[nodiscard]] std::vector<AxisFilter> filters_at(int level, bool is_synthesis) const;

  Parameters parameters_;
};

}  // namespace weft::wavelets
