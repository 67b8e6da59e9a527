// Transforms between arrays that the caller owns, as <weft/extensions/wavelets.h> offers them.
#pragma once

#include <weft/extensions/wavelets.h>

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

class DirectTransforms {
 public:
  /// The kernels must work in host memory.
  explicit DirectTransforms(Kernels& kernels);
  DirectTransforms(const DirectTransforms&) = delete;
  DirectTransforms& operator=(const DirectTransforms&) = delete;
  ~DirectTransforms() = default;

  [[nodiscard]] const weft_wavelets& table() const { return table_; }

 private:
  void transform(const weft_wavelet_transform& request);
  void use_filters(std::span<const double> filters);
  void run_one_level(const weft_wavelet_transform& request);
  void run_cascade(const weft_wavelet_transform& request);

  Kernels& kernels_;
  weft_wavelets table_;

  // The filters of the last request. The taps are those of analysis, and then those of synthesis.
  std::vector<double> filters_;
  FilterBank bank_;
  std::vector<double> double_taps_;
  std::vector<float> float_taps_;
};

}  // namespace weft::wavelets
