// The fully separable transform. It runs all levels along one axis, and then all levels along the
// next axis of each band, so that a band may be fine along one axis and coarse along another.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

class FullySeparable final : public Decomposition {
 public:
  static constexpr const char* name = "fsdwt";
  static constexpr bool has_stack = false;
  static constexpr bool has_levels = false;

  struct Parameters {
    std::vector<int> depths;

    static Parameters from(const Options& stored) { return {stored_counts(stored, "depths", 63)}; }
  };

  template <class Arguments>
  static void declare(Schema<Arguments>& schema) {
    TransformOptions::declare(schema, "as many as each axis has room for");
    schema.option("depths", &Parameters::depths, "the levels for each of the axes").range(0, 63);
    TransformOptions::declare_wavelets(schema);
    TransformOptions::declare_modes(schema);
  }

  static void choose_defaults(TransformOptions& options, const Layout& usual,
                              Parameters& parameters);

  FullySeparable(const Layout& layout, const Parameters& parameters);

  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override {
    split(on, 0, signal, bands);
  }
  [[nodiscard]] Options parameters() const override { return {{"depths", list_of(depths_)}}; }

 private:
  using Some = std::span<const Tensor>;

  static constexpr Index most_bands = 1 << 16;

  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override {
    merge(on, 0, bands, signal);
  }

  [[nodiscard]] Layout step(int a, const Shape& shape) const {
    return layout_.along(a, shape, depths_[layout_.place_as_given(a)]);
  }

  // These three take the axes from `a` on, of one band of the axes before.
  void add_bands(int a, const Shape& shape, std::vector<std::string> names);
  void split(const Execution& on, int a, const Tensor& signal, Some bands) const;
  void merge(const Execution& on, int a, Some bands, const Tensor& signal) const;

  std::vector<int> depths_;  // In the order in which the axes were given.
};

}  // namespace weft::wavelets
