// The forward transform.
#pragma once

#include <wavelets/transforms/arguments.hpp>
#include <wavelets/transforms/cascade.hpp>

namespace weft::wavelets {

class Dwt final : public Transform {
 public:
  struct Arguments : Choices {
    Data input, output, packed, picture;
    Variant variant = Variant::fused;
    bool spreads_nans = false;

    static void describe(Schema<Arguments>& schema);
  };

  Dwt(Arguments& arguments, Context& context, Engine& engine);

  std::vector<Metric> apply() override;

 private:
  [[nodiscard]] weft_dtype choose_dtype(const Layout& layout) const;

  // Each sets the `output` port's arrays and the packed array, in host memory, as they are wanted.
  void decompose(Cascade& cascade, const Layout& layout, weft_dtype dtype, const Tensor& signal,
                 bool draws);
  void decompose_alone(Cascade& cascade, const Layout& layout, weft_dtype dtype,
                       const Tensor& signal, bool draws);
  void decompose_among_ranks(Cascade& cascade, const Layout& layout, weft_dtype dtype,
                             const Tensor& signal, bool draws);

  void refuse_holes(const Layout& layout, const Tensor& approximation) const;
  void draw(const Layout& layout, const Bands& parts);
  Tensor keep(DeviceTensor array) { return kept_.emplace_back(std::move(array)).view; }

  Arguments& arguments_;
  Context& context_;
  Engine& engine_;
  std::vector<DeviceTensor> kept_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace weft::wavelets
