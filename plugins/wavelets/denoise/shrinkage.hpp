// Wavelet shrinkage of one signal: transform, pull the details towards zero, and transform back.
#pragma once

#include <wavelets/cascade.hpp>
#include <wavelets/denoise/excluded_samples.hpp>

namespace weft::wavelets {

enum class Method : std::uint8_t { bayes, visu };

struct ShrinkageOptions {
  Method method = Method::bayes;
  Threshold threshold = Threshold::soft;
  std::optional<double> sigma;
  std::optional<double> keep;
  int shifts = 0;
};

/// The running means of two metrics, over all signals and shifts so far.
struct MeanMetrics {
  double sigma = 0, kept = 0;
  Index count = 0;

  void include(const MeanMetrics& more);
};

class Shrinkage {
 public:
  /// The layout transforms every axis. Samples are multiplied by `scale` when they are loaded.
  Shrinkage(Kernels& kernels, Communicator& ranks, const Layout& layout, weft_dtype dtype,
            const ShrinkageOptions& options, double scale, bool corrects_inverse);

  [[nodiscard]] DeviceTensor allocate_result() const { return cascade_.allocate_signal(); }

  /// Takes a whole signal in host memory, and its alpha if some pixels are transparent.
  void load_signal(const Tensor& whole, const Tensor& alpha);

  /// Copies the excluded samples into this rank's rows of the result, in host memory.
  void restore_excluded(const Tensor& result) const;

  /// The number of shifts at which a signal is shrunk.
  [[nodiscard]] Index cycles() const { return volume(Shape(layout_.rank(), options_.shifts + 1)); }

  /// After the last cycle, `result` holds this rank's rows, with the excluded samples still filled
  /// in. It is in the executor's memory.
  void run_cycle(Index cycle, const Tensor& result);

  [[nodiscard]] const MeanMetrics& mean_metrics() const { return mean_metrics_; }

 private:
  [[nodiscard]] bool has_excluded() const { return static_cast<bool>(filled_.view); }

  /// `filled` is `signal` with its excluded samples filled in, or no tensor if it has none.
  void shrink_once(const Tensor& signal, const Tensor& filled, const Tensor& result);
  void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts, double weight,
            bool adds);

  [[nodiscard]] double estimate_sigma(const Tensor& signal, const Tensor& filled);
  [[nodiscard]] std::optional<double> threshold_for(std::size_t band, double sigma);
  double keep_largest(double fraction);

  Kernels& kernels_;
  Communicator& ranks_;
  const Layout& layout_;
  weft_dtype dtype_;
  const ShrinkageOptions& options_;
  double scale_;
  bool corrects_inverse_;
  Cascade cascade_;
  Pyramid pyramid_;
  ExcludedSamples excluded_;
  DeviceTensor signal_, filled_;  // Excluded samples are NaN in signal_, and filled in in filled_.
  MeanMetrics mean_metrics_;
};

}  // namespace weft::wavelets
