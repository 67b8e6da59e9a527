// `--gains`: a weight for each level of an inverse transform.
#pragma once

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

inline constexpr const char* help_for_gains =
    "what to multiply each level by, the finest first and the approximation last; the rest stay";

class Gains {
 public:
  /// Throws InputError if there are too many.
  Gains(std::vector<double> gains, int levels);

  /// Takes note of the result's alpha, which gets no gain. A result whose approximation has a gain
  /// may leave its integers' range, so this removes their type from its attributes.
  void adapt_to_result(const Layout& layout, Options& attributes);

  /// A band times its gain, in the executor's memory. Level 0 stands for the approximation.
  [[nodiscard]] DeviceTensor load(Kernels& kernels, const Tensor& band, weft_dtype dtype,
                                  int level) const;

 private:
  std::vector<double> gains_;
  std::optional<int> alpha_axis_;
};

}  // namespace weft::wavelets
