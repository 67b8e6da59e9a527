// Wavelet shrinkage as scikit-image does it: transform, pull the details towards zero, and
// transform back.
#pragma once

#include <wavelets/denoise/denoise_options.hpp>
#include <wavelets/denoise/noise_level.hpp>

namespace weft::wavelets {

/// It works on one signal, or on a batch of whole signals. Each vector has an element for each.
class Shrinkage {
 public:
  /// The layout transforms every axis but a batch's last. The samples have been multiplied by
  /// `scale`.
  Shrinkage(Kernels& kernels, Communicator& ranks, Layout layout, weft_dtype dtype,
            const DenoiseOptions& options, double scale, bool corrects_inverse);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] DeviceTensor allocate_result() const { return cascade_.allocate_signal(); }

  /// After the last cycle, `result` holds this rank's rows, with the excluded samples still filled
  /// in. It is in the executor's memory. If there is only one cycle, it may be the noisy samples'.
  void run_cycle(const NoisySignals& noisy, Index cycle, const Tensor& result,
                 MeanMetrics& metrics);

 private:
  void shrink_once(const NoisySamples& signals, const Tensor& result, MeanMetrics& metrics);
  void shrink_in_result(const NoisySamples& signal, const Tensor& result, MeanMetrics& metrics);
  [[nodiscard]] bool can_shrink_in_result(const NoisySamples& signals, const Tensor& result) const;
  void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts, double weight,
            bool adds);

  /// The noise that the thresholds take, with --strength.
  [[nodiscard]] std::vector<double> choose_sigmas(const NoisySamples& signals,
                                                  const Tensor& diagonal, MeanMetrics& metrics);

  /// Sets the thresholds that are still missing.
  void find_thresholds(const NoisySignals& noisy, const Tensor& band,
                       const std::vector<double>& sigmas, std::vector<double>& thresholds);
  void shrink(const Tensor& band, Threshold rule, const std::vector<double>& thresholds);
  void keep_largest(const Bands& bands, double fraction, MeanMetrics& metrics);

  Kernels& kernels_;
  Communicator& ranks_;
  Layout layout_;
  Index signals_;
  weft_dtype dtype_;
  const DenoiseOptions& options_;
  double scale_;
  bool corrects_inverse_;
  Cascade cascade_;
};

}  // namespace weft::wavelets
