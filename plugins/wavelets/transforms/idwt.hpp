// The inverse transform.
#pragma once

#include <wavelets/engine.hpp>
#include <wavelets/transforms/recipe.hpp>

namespace weft::wavelets {

class Idwt final : public Transform {
 public:
  struct Arguments : Choices {
    Data input, packed, output;
    Shape shape;
    std::optional<std::string> integers;

    static void describe(Schema<Arguments>& schema);
  };

  Idwt(Arguments& arguments, Context& context, Engine& engine);

  std::vector<Metric> apply() override;

 private:
  /// For bands that come with no recipe. Refuses them unless the flags leave nothing open.
  [[nodiscard]] Recipe recipe_from_flags() const;
  void restore_type(const std::string& name);
  void check_flags_against(const Layout& layout) const;
  [[nodiscard]] Bands find_bands(const Layout& layout) const;

  Arguments& arguments_;
  Context& context_;
  Engine& engine_;
  DeviceTensor output_;
};

}  // namespace weft::wavelets
