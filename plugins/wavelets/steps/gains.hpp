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

  /// Finds the result's alpha channel, which gets no gain. A gain on the approximation can make
  /// values negative, so an unsigned integer type is then removed from the attributes.
  void adapt_to_result(const Layout& layout, Options& attributes);

  /// A band times its gain, in the executor's memory. Level 0 stands for the approximation.
  [[nodiscard]] DeviceTensor load(Kernels& kernels, const Tensor& band, weft_dtype dtype,
                                  int level) const;

 private:
  std::vector<double> gains_;
  std::optional<int> alpha_axis_;
};

}  // namespace weft::wavelets
