// Multiresolution analysis. Each band of a transform is inverted by itself, which gives parts that
// have the signal's shape and add up to it.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

class Multiresolution final : public Decomposition {
 public:
  static constexpr const char* name = "mra";
  static constexpr bool may_be_inexact = false;

  enum class Basis : std::uint8_t { swt, dwt };
  static std::vector<std::string> basis_names() { return {"swt", "dwt"}; }

  struct Parameters {
    Basis basis = Basis::swt;

    static Parameters from(const Options& stored) {
      return {stored_choice<Basis>(stored, "transform", basis_names())};
    }
  };

  template <class Arguments>
  static void declare(Schema<Arguments>& schema) {
    TransformOptions::declare(schema, "3, or as many as the wavelet has room for");
    schema.option("transform", &Parameters::basis, "whose bands to invert; swt has no --mode")
        .choices(basis_names());
    TransformOptions::declare_wavelets(schema);
    TransformOptions::declare_modes(schema);
  }

  static void choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& parameters);

  Multiresolution(const Layout& layout, const Parameters& parameters);

  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override;
  [[nodiscard]] Options parameters() const override {
    return {{"transform", basis_names()[static_cast<int>(basis_)]}};
  }
  [[nodiscard]] bool inverts_exactly() const override { return true; }

 private:
  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override {
    add_up(on.kernels, bands, signal);
  }

  Basis basis_;
  std::unique_ptr<Decomposition> transform_;
};

}  // namespace weft::wavelets
