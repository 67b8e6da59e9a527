// One signal or a batch of them, loaded into the executor's memory for shrinkage.
#pragma once

#include <wavelets/arrays/signals.hpp>
#include <wavelets/denoise/samples/excluded_samples.hpp>

namespace weft::wavelets {

/// What loading needs to know.
struct Loading {
  Signals input;  ///< If it is on a device, it has no samples to exclude.
  Signals alpha;  ///< It has no signals unless some pixels are transparent.
  weft_dtype dtype;
  double scale;  ///< Samples are multiplied by it.
  bool excludes_flat_regions;
  bool leaves_holes_filled;  ///< Whether the result keeps the values that filled its holes.
};

class NoisySignals {
 public:
  NoisySignals() = default;

  /// Loads this rank's rows of one signal. If they must be converted, that is done in `spare`, a
  /// dense array in host memory, if there is one.
  NoisySignals(Kernels& kernels, Communicator& ranks, const Loading& loading, Index index,
               const Tensor& spare);

  /// Loads whole signals as a batch.
  NoisySignals(Kernels& kernels, const Loading& loading, Interval indices);

  /// The samples, with NaN for those that are excluded.
  [[nodiscard]] const Tensor& marked() const { return marked_.view; }

  /// The same with the excluded samples filled in, or no tensor if no signal has any.
  [[nodiscard]] const Tensor& filled() const { return filled_.view; }

  [[nodiscard]] bool has_excluded(Index signal) const { return excluded_[signal] != nullptr; }

  /// Whether the signal has flat regions, and no noise that is too faint to break them up.
  [[nodiscard]] bool may_be_drawing(Index signal) const {
    const ExcludedSamples* excluded = excluded_[signal].get();
    return excluded != nullptr && excluded->has_flat_regions() && !excluded->has_chance_runs();
  }

  /// Copies the excluded samples into a result in host memory, which has the shape of marked().
  void restore_excluded(Kernels& kernels, const Tensor& result) const;

 private:
  void for_each_signal(Kernels& kernels, const std::function<void(Index)>& visit) const;
  void upload(Kernels& kernels);

  DeviceTensor marked_, filled_;
  std::vector<std::unique_ptr<ExcludedSamples>> excluded_;
  bool is_batch_ = false;
  bool leaves_holes_filled_ = false;
};

}  // namespace weft::wavelets
