// The forward transform.
#pragma once

#include <wavelets/cascade.hpp>
#include <wavelets/transforms/direct.hpp>
#include <wavelets/transforms/options.hpp>

namespace weft::wavelets {

class Dwt final : public Transform {
 public:
  struct Arguments : TransformOptions {
    Data input, output, packed, picture;
    Variant variant = Variant::fused;
    bool spreads_nans = false;
    bool is_adjoint = false;

    static void describe(Schema<Arguments>& schema);
    [[nodiscard]] double core_seconds() const { return seconds_to_transform(input, bank()); }
  };

  /// This rank's part of each form of the output. A form that is not wanted may be missing.
  struct Outputs {
    Pyramid pyramid;
    DeviceTensor packed, picture;
  };

  Dwt(Arguments& arguments, Context& context, Kernels& kernels);

  std::vector<Metric> apply() override;
  [[nodiscard]] const void* extension(const char* name) override;

 private:
  void check_options(const Layout& layout) const;
  void set_ports(const Layout& layout);

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  Outputs outputs_;
  DirectTransforms direct_{kernels_};
};

}  // namespace weft::wavelets
