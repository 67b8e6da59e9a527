// Wavelet shrinkage: transform, pull the details towards zero, and transform back.
#pragma once

#include <wavelets/cascade.hpp>
#include <wavelets/denoise/noisy_signals.hpp>

namespace weft::wavelets {

enum class Method : std::uint8_t { bayes, visu };

struct ShrinkageOptions {
  Method method = Method::bayes;
  Threshold threshold = Threshold::soft;
  std::optional<double> sigma;
  std::optional<double> keep;
  int shifts = 0;

  /// The number of shifts at which a signal of so many axes is shrunk.
  [[nodiscard]] Index cycles(int axes) const { return volume(Shape(axes, shifts + 1)); }
};

/// The running means of two metrics, over all signals and shifts so far.
struct MeanMetrics {
  double sigma = 0, kept = 0;
  Index count = 0;

  void include(const MeanMetrics& more);
};

/// It works on one signal, or on a batch of whole signals. Each vector has an element for each.
class Shrinkage {
 public:
  /// The layout transforms every axis but a batch's last. The samples have been multiplied by
  /// `scale`.
  Shrinkage(Kernels& kernels, Communicator& ranks, Layout layout, weft_dtype dtype,
            const ShrinkageOptions& options, double scale, bool corrects_inverse);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] DeviceTensor allocate_result() const { return cascade_.allocate_signal(); }

  /// After the last cycle, `result` holds this rank's rows, with the excluded samples still filled
  /// in. It is in the executor's memory. If there is only one cycle, it may be the noisy samples'.
  void run_cycle(const NoisySignals& noisy, Index cycle, const Tensor& result,
                 MeanMetrics& metrics);

 private:
  /// The samples of one cycle, as NoisySignals has them but shifted.
  struct Shifted {
    const NoisySignals& noisy;
    Tensor marked, filled;
  };

  void shrink_once(const Shifted& signals, const Tensor& result, MeanMetrics& metrics);
  void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts, double weight,
            bool adds);

  [[nodiscard]] std::vector<double> estimate_sigmas(const Shifted& signals);
  void use_haar_medians(const Shifted& signals, std::vector<Index> which,
                        std::vector<Selection>& found);
  void find_thresholds(const NoisySignals& noisy, std::size_t band,
                       const std::vector<double>& sigmas, std::vector<double>& thresholds);
  void shrink(const Tensor& band, Threshold rule, const std::vector<double>& thresholds);
  void keep_largest(double fraction, MeanMetrics& metrics);

  Kernels& kernels_;
  Communicator& ranks_;
  Layout layout_;
  Index signals_;
  weft_dtype dtype_;
  const ShrinkageOptions& options_;
  double scale_;
  bool corrects_inverse_;
  Cascade cascade_;
  Pyramid pyramid_;
};

}  // namespace weft::wavelets
