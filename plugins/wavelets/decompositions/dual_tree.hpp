// Kingsbury's dual-tree complex transform. Two DWTs run side by side along each axis, half a sample
// apart, and give the real and the imaginary parts. Their samples are interleaved in one array.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>
#include <wavelets/filters/dual_tree_filters.hpp>

namespace weft::wavelets {

class DualTree final : public Decomposition {
 public:
  static constexpr const char* name = "dtcwt";
  static constexpr bool has_stack = false;
  static constexpr bool may_be_inexact = false;

  struct Parameters {
    FirstLevel first_level = FirstLevel::near_sym_a;
    QShift qshift = QShift::qshift_b;

    static Parameters from(const Options& stored);
  };

  template <class Arguments>
  static void declare(Schema<Arguments>& schema) {
    TransformOptions::declare_levels(schema, "4");
    TransformOptions::declare_axes(schema);
    schema.option("biort", &Parameters::first_level, "the filters of the first level")
        .choices(first_level_names());
    schema.option("qshift", &Parameters::qshift, "those of the other levels")
        .choices(qshift_names());
    TransformOptions::declare_precision(schema);
  }

  static void choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& /*parameters*/) {
    options.levels = options.levels.value_or(up_to_four_levels(usual));
  }

  DualTree(const Layout& layout, const Parameters& parameters);

  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override;
  [[nodiscard]] Options parameters() const override;
  [[nodiscard]] bool inverts_exactly() const override { return true; }

 private:
  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override;

  void add_details(int level, double low_variance, double high_variance);
  [[nodiscard]] Shape approximation_shape(int level) const;
  [[nodiscard]] Index row_grain(int level) const;
  [[nodiscard]] DeviceTensor allocate_trees(const Execution& on, weft_dtype dtype, int level) const;
  [[nodiscard]] std::vector<AxisFilter> filters_at(int level, bool is_synthesis) const;
  [[nodiscard]] int directions() const { return layout_.rank() == 1 ? 1 : 6; }
  [[nodiscard]] int first_band_of(int level) const {
    return 1 + (layout_.levels() - level) * directions();
  }

  /// The arrays of one level of an image, in the order of Finish::complex.
  [[nodiscard]] Bands bands_at(int level, const Tensor& approximation, const Bands& bands) const;

  /// The interleaved trees of a signal, as a view with the shape of their complex band.
  [[nodiscard]] Tensor as_pairs(const Tensor& trees) const;

  Parameters parameters_;
  SymmetricBank first_bank_;
  FilterBank::Taps low_, high_;  // One tree's filters from level 2 on.
};

}  // namespace weft::wavelets
