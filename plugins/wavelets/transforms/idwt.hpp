// The inverse transform.
#pragma once

#include <wavelets/cascade.hpp>
#include <wavelets/steps/gains.hpp>
#include <wavelets/transforms/transform_spec.hpp>

namespace weft::wavelets {

class Idwt final : public Transform {
 public:
  struct Arguments : TransformOptions {
    Data input, packed, output;
    Shape shape;
    std::optional<std::string> integers;
    std::vector<double> gains;
    bool is_adjoint = false;

    static void describe(Schema<Arguments>& schema);
    [[nodiscard]] double core_seconds() const;
  };

  Idwt(Arguments& arguments, Context& context, Kernels& kernels);

  std::vector<Metric> apply() override;

 private:
  /// For bands that come without a stored spec. Refuses them unless the flags determine the
  /// transform.
  [[nodiscard]] TransformSpec spec_from_flags() const;
  void check_flags_against(const Layout& layout) const;
  [[nodiscard]] Bands find_bands(const Layout& layout) const;
  [[nodiscard]] Pyramid load_with_gains(Kernels& kernels, const Gains& gains, const Layout& layout,
                                        const Bands& bands, weft_dtype dtype) const;

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  DeviceTensor output_;
};

}  // namespace weft::wavelets
